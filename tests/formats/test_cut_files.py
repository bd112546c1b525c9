from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
import shapely

from polypuzzle.formats import read_puzzle, svg, write_puzzle, write_result
from polypuzzle.generate import CLASSICS, STYLES, classic, generate
from polypuzzle.model import InputError, Piece, Shape
from tests.formats.drawn import measures

ISLAND = [Shape.of(shapely.box(0, 0, 200, 150).difference(shapely.box(60, 50, 120, 90)))]
ROUND = [Shape.of(shapely.Point(0, 0).buffer(90))]
WITH_A_TINY_OPENING = [
    Shape.of(shapely.box(0, 0, 200, 150)),
    Shape.of(shapely.box(210, 0, 230, 20)),
]


def assert_same(read, puzzle):
    assert measures(read.frame) == pytest.approx(measures(puzzle.frame), rel=1e-7)
    assert measures(read.shapes.values()) == pytest.approx(
        measures(puzzle.shapes.values()), rel=1e-7
    )


@pytest.mark.parametrize("suffix", [".svg", ".dxf"])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"frame": "random"},
        {"frame": "openings"},
        {"frame": ISLAND},
        {"frame": ROUND},
        {"frame": WITH_A_TINY_OPENING},
        {"kerf": 0.3},
        {"noise": 0.002},
    ],
)
def test_a_cut_file_reads_back_as_the_same_puzzle(tmp_path, suffix, style, options):
    answer, path = generate(11, style, 3, **options), tmp_path / f"cut{suffix}"
    write_result(answer, path)
    assert_same(read_puzzle([path]), answer.puzzle)
    write_puzzle(answer.puzzle, path)
    assert_same(read_puzzle([path]), answer.puzzle)


@pytest.mark.parametrize("name", CLASSICS)
def test_classic_cut_files_read_back(tmp_path, name):
    write_result(classic(name), tmp_path / "cut.svg")
    assert_same(read_puzzle([tmp_path / "cut.svg"]), classic(name).puzzle)


@pytest.mark.parametrize("suffix", [".svg", ".dxf", ".txt"])
def test_pieces_are_not_mirrored(tmp_path, suffix):
    puzzle = generate(5).puzzle
    write_puzzle(puzzle, tmp_path / f"a{suffix}")
    for before, after in zip(
        puzzle.pieces, read_puzzle([tmp_path / f"a{suffix}"]).pieces, strict=True
    ):
        shifts = np.subtract(after.shape.outline, before.shape.outline)
        assert np.ptp(shifts, axis=0).max() < 1e-6


def test_a_shared_line_is_cut_once(tmp_path):
    answer = generate(20)
    write_result(answer, tmp_path / "cut.svg")
    strokes = svg.read((tmp_path / "cut.svg").read_text()).strokes
    cut = sum(shapely.LineString(s.points).length for s in strokes if s.layer == "pieces")
    around = sum(piece.shape.polygon.length for piece in answer.puzzle.pieces)
    assert cut == pytest.approx((around - 2 * (240 + 180)) / 2)


def test_a_partial_result_has_its_other_pieces_beside_the_frame(tmp_path):
    answer = generate(9)
    write_result(replace(answer, placements=answer.placements[:5]), tmp_path / "cut.svg")
    assert_same(read_puzzle([tmp_path / "cut.svg"]), answer.puzzle)


def test_ids_stay_text_in_svg(tmp_path):
    puzzle, names = generate(3).puzzle, ['"><script>&', "frame", "片"]
    pieces = tuple(Piece(name, p.shape) for name, p in zip(names, puzzle.pieces, strict=True))
    write_puzzle(replace(puzzle, pieces=pieces), tmp_path / "a.svg")
    assert list(read_puzzle([tmp_path / "a.svg"]).shapes) == names


def test_a_puzzle_in_inches_is_drawn_at_true_size(tmp_path):
    write_puzzle(replace(generate(3).puzzle, unit="in"), tmp_path / "a.svg")
    assert read_puzzle([tmp_path / "a.svg"]).frame[0].polygon.length == pytest.approx(840 * 25.4)


def test_a_pdf_is_at_true_size(tmp_path):
    write_result(generate(8, size=(100, 50)), tmp_path / "cut.pdf")
    with pypdfium2.PdfDocument(tmp_path / "cut.pdf") as document:
        pixels = document[0].render(scale=10 * 25.4 / 72).to_numpy()  # 10 to a millimetre
    rows, columns = np.nonzero(pixels[..., 1] < 250)
    assert (np.ptp(columns), np.ptp(rows)) == pytest.approx((1160, 660), abs=2)  # with its rim


@pytest.mark.parametrize("suffix", [".svg", ".dxf", ".pdf"])
def test_the_same_puzzle_gives_the_same_file(tmp_path, suffix):
    paths = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    for path in paths:
        write_result(generate(4), path)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.doc: the name must end in"):
        write_puzzle(generate(3).puzzle, tmp_path / "a.doc")
