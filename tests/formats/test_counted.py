from dataclasses import replace

import pytest

from polypuzzle.formats import read_puzzle, write_puzzle
from polypuzzle.generate import generate
from polypuzzle.model import InputError, Piece, Shape
from tests.formats.drawn import assert_areas, read, refusal

PLAIN = "1\n4\n0 0\n4.5 0\n4.5 3\n0 3\n2\n3\n0 0\n4.5 0\n4.5 3\n3\n0 0\n-4.5 0\n0 3e0\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-16"),
        PLAIN.replace(" ", "\t").replace("\n", "\t\n\n  "),
        PLAIN.replace(" ", ","),
        PLAIN.replace(" ", ";").replace(".", ","),
        PLAIN.replace(" ", "\u3000"),
        PLAIN.replace("-", "\u2212"),
        "# my puzzle\n" + PLAIN,
        PLAIN.replace("\n4\n", "\n-1:4\n").replace("\n3\n", "\n-1:3\n"),
        PLAIN.replace("\n4\n", "\n5\n0 3\n"),
    ],
)
def test_text_as_people_save_it(tmp_path, content):
    puzzle = read(tmp_path, "a.txt", content)
    assert_areas(puzzle, [13.5], [6.75, 6.75])
    assert list(puzzle.shapes) == ["1", "2"]


def test_a_puzzle_and_its_ids_survive(tmp_path):
    puzzle = replace(generate(3).puzzle, unit=None)
    named = zip(["0", "a:b c", "片"], puzzle.pieces, strict=True)
    for each in (puzzle, replace(puzzle, pieces=tuple(Piece(n, p.shape) for n, p in named))):
        write_puzzle(each, tmp_path / "a.txt")
        assert read_puzzle([tmp_path / "a.txt"]) == each


def test_an_island_is_not_dropped_on_writing(tmp_path):
    ring = Shape(((0, 0), (9, 0), (0, 9)), (((1, 1), (2, 1), (1, 2)),))
    with pytest.raises(InputError, match="islands"):
        write_puzzle(replace(generate(3).puzzle, frame=(ring,)), tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN[:-6], "cut short"),
        (PLAIN + "3\n", "line 16: more follows the 2 pieces"),
        (PLAIN.replace("\n4\n", "\n5\n"), "opening 1: line 7: expected a corner"),
        (PLAIN.replace("4.5 3", "nan 3"), "line 5: expected a corner"),
        (PLAIN.replace("4.5 3", "4,500 3"), "two ways"),
        (PLAIN.replace("4.5 3", "4,5,3"), "two ways"),
        ("999999999\n", "limit"),
        ("0\n1\n999999999\n", "limit"),
        ("Dear Sir", "expected the number of openings"),
    ],
)
def test_bad_files_are_refused(tmp_path, content, cause):
    assert cause in refusal(tmp_path, "bad.txt", content)
