import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
import shapely
from PIL import Image

import polypuzzle
from polypuzzle.formats.drawing import svg


@pytest.mark.parametrize("suffix", ["json", "txt", "png", "jpg", "svg", "dxf"])
def test_what_is_generated_is_solved(polypuzzle_command, suffix):
    made = polypuzzle_command(f"generate --pieces 6 --size 80x60 --seed 2 -o p.{suffix}")
    assert made.status == 0 and "6 pieces, seed 2, difficulty " in made.out
    assert "Solved: 6 of 6" in polypuzzle_command(f"solve p.{suffix} --time-limit 20").out


def test_the_seed_decides_the_puzzle(polypuzzle_command):
    first, again, other = (
        polypuzzle_command(f"generate --seed {seed} --no-rate -o -").out for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_solution_of_a_worn_puzzle_passes_its_check(polypuzzle_command):
    polypuzzle_command("generate --kerf 0.2 --noise 0.1% -o p.json --solution s.json --no-rate")
    assert polypuzzle.load("p.json") == polypuzzle.generate(kerf=0.2, noise=0.001).puzzle
    assert polypuzzle_command("check s.json").status == 0


def test_an_outline_from_a_file_is_taken_in_millimetres(polypuzzle_command):
    Path("outline.json").write_text('{"unit":"cm","frame":[{"outline":[[0,0],[20,0],[0,10]]}]}')
    assert polypuzzle_command("generate --frame outline.json -o p.json --no-rate").status == 0
    assert polypuzzle.load("p.json").frame[0].polygon.area == pytest.approx(10_000)


def test_a_classic_set_by_name(polypuzzle_command):
    assert "14 pieces" in polypuzzle_command("generate --classic stomachion -o p.pdf --no-rate").out


def test_unique_passes_over_seeds_with_several_solutions(polypuzzle_command):
    run = polypuzzle_command("generate --style grid --pieces 6 --unique --count 2 -o d --no-rate")
    kept = [int(seed) for seed in re.findall(r"seed (\d+), one solution", run.out)]
    assert run.status == 0 and len(list(Path("d").iterdir())) == 2 and kept != [0, 1]
    for seed in range(kept[-1] + 1):
        found = polypuzzle.enumerate_solutions(polypuzzle.generate(6, "grid", seed).puzzle)
        assert (len(found.results) == 1) == (seed in kept)


def test_unique_writes_nothing_without_a_proof(polypuzzle_command):
    run = polypuzzle_command("generate --style grid --pieces 6 --unique --time-limit 0 -o p.json")
    assert run.status == 1 and not Path("p.json").exists()


@pytest.mark.parametrize(
    "wrong",
    [
        "--pieces 0", "--style wavy", "--size big", "--size nanx5", "--noise some", "--noise nan",
        "--noise -1", "--frame circle", "--classic rubik", "--classic tangram --pieces 9",
        "--solution p.json", "--count 2 --type doc", "--count 2 --pieces 0",
    ],
)  # fmt: skip
def test_wrong_options_write_nothing(polypuzzle_command, wrong):
    assert polypuzzle_command(f"generate -o p.json {wrong}").status == 2
    assert not Path("p.json").exists()


def test_a_printed_jigsaw_of_many_pieces_is_scanned_in_pages(polypuzzle_command):
    Image.new("RGB", (40, 30), (200, 40, 30)).save("red.png")
    made = polypuzzle_command(
        "generate --style jigsaw --pieces 49 --size 140x140 --picture red.png --no-rate -o s.png",
        "--dpi=100",
    )
    assert made.out.startswith("s-frame.png and s-01.png to s-02.png: 49 pieces")
    puzzle = polypuzzle.load("s-frame.png", "s-01.png", "s-02.png")
    assert (len(puzzle.frame), len(puzzle.pieces)) == (1, 49)
    page = puzzle.pictures[1]
    inside = shapely.Polygon(next(iter(page.pieces.values()))).representative_point()
    colour = Image.open("s-01.png").convert("RGB").getpixel((int(inside.x), int(inside.y)))
    assert colour == pytest.approx((200, 40, 30), rel=0.15)


@pytest.mark.parametrize(
    ("output", "cause"), [("p.json", "for a scan or a cut file"), ("red.png", "an input")]
)
def test_a_picture_needs_a_scan_of_another_name(polypuzzle_command, output, cause):
    Image.new("RGB", (40, 30), "red").save("red.png")
    assert cause in polypuzzle_command(f"generate --picture red.png -o {output}").err


def test_the_calendar_takes_a_date(polypuzzle_command):
    polypuzzle_command("generate --classic calendar --date 01-18 --no-rate -o c.json")
    assert "69" in polypuzzle_command("enumerate c.json").out


@pytest.mark.parametrize(("tray", "size"), [("", (60, 40)), ("--border 10", (80, 60))])
def test_a_print_registers_with_its_cut_file(polypuzzle_command, tray, size):
    picture = Image.new("RGB", (400, 300), "red")
    picture.paste("blue", (200, 150, 400, 300))
    picture.save("p.png")
    line = f"generate --pieces 4 --size 60x40 --picture p.png --beam 0.2 --no-rate {tray} -o a.svg"
    run = polypuzzle_command(line)
    assert run.status == 0 and "stay in place" in run.err
    strokes = svg.read(Path("a.svg").read_text()).strokes
    cuts = np.vstack([stroke.points for stroke in strokes if stroke.pen.role])
    low, high = cuts.min(axis=0), cuts.max(axis=0)
    assert high - low == pytest.approx(size)
    with pypdfium2.PdfDocument("a-print.pdf") as document:
        printed = document[0].render(scale=10 * 25.4 / 72, rev_byteorder=True).to_numpy()

    def colour(point):
        x, y = (10 * point).astype(int)
        return (printed[y, x, :3] > 127).tolist()

    red, blue, white = [True, False, False], [False, False, True], [True] * 3
    middle = (low + high) / 2
    spots = low - 3.5, low - 2.7, middle - 0.3, middle + 0.3, high + 2.7, high + 3.5
    assert list(map(colour, spots)) == [white, red, red, blue, blue, white]
    crosses = [stroke.points.mean(axis=0) for stroke in strokes if not stroke.pen.role]
    assert list(map(colour, crosses)) == [[False] * 3] * 8
