from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
import pypdfium2
import pytest
import shapely

from polypuzzle.files import DoubtWarning
from polypuzzle.formats import Cutting, read_puzzle, write_puzzle, write_result
from polypuzzle.formats.drawing import svg
from polypuzzle.generate import CLASSICS, CURVED, STYLES, classic, generate
from polypuzzle.model import InputError, Piece, Placement, Puzzle, Result, Shape
from tests.formats.drawn import measures

ISLAND = [Shape.of(shapely.box(0, 0, 200, 150).difference(shapely.box(60, 50, 120, 90)))]
ROUND = [Shape.of(shapely.Point(0, 0).buffer(90))]
WITH_A_TINY_OPENING = [
    Shape.of(shapely.box(0, 0, 200, 150)),
    Shape.of(shapely.box(210, 0, 230, 20)),
]


def assert_same(read, puzzle, rel=2e-5):
    """A PDF keeps seven digits."""
    assert measures(read.frame) == pytest.approx(measures(puzzle.frame), rel=rel)
    assert measures(read.shapes.values()) == pytest.approx(
        measures(puzzle.shapes.values()), rel=rel
    )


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
def test_a_cut_file_reads_back_as_the_same_puzzle(tmp_path, style, options):
    answer = generate(11, style, 3, **options)
    for path in (tmp_path / f"cut{suffix}" for suffix in (".svg", ".dxf", ".pdf")):
        write_result(answer, path)
        assert_same(read_puzzle([path]), answer.puzzle)
        write_puzzle(answer.puzzle, path)
        assert_same(read_puzzle([path]), answer.puzzle)


@pytest.mark.parametrize("style", CURVED)
@pytest.mark.parametrize(
    ("suffix", "options", "beam"),
    [
        (".svg", {"frame": ISLAND}, 0),
        (".dxf", {"frame": ROUND}, 0),
        (".pdf", {"frame": "openings"}, 0),
        (".svg", {"noise": 0.002, "kerf": 0.2}, 0),
        (".dxf", {}, 0.2),
    ],
)
def test_curves_read_back_within_two_hundredths(tmp_path, style, suffix, options, beam):
    answer, path = generate(11, style, 3, **options), tmp_path / f"cut{suffix}"
    write_result(answer, path, Cutting(beam))
    read = [shape.polygon for shape in read_puzzle([path]).shapes.values()]
    assert len(read) == 11
    for move in answer.placements:
        true = move.polygon(answer.puzzle.shapes[move.piece])
        twin = min(
            read, key=lambda piece: abs(piece.area - true.area) + abs(piece.length - true.length)
        )
        shift = np.subtract(true.centroid.coords, twin.centroid.coords)
        assert shapely.affinity.translate(twin, *shift[0]).hausdorff_distance(true) < 0.02


@pytest.mark.parametrize("name", CLASSICS)
def test_classic_cut_files_read_back(tmp_path, name):
    write_result(classic(name), tmp_path / "cut.svg")
    assert_same(read_puzzle([tmp_path / "cut.svg"]), classic(name).puzzle)


@pytest.mark.parametrize("suffix", [".svg", ".dxf", ".pdf", ".txt"])
def test_pieces_are_not_mirrored(tmp_path, suffix):
    puzzle = generate(5).puzzle
    write_puzzle(puzzle, tmp_path / f"a{suffix}")
    for before, after in zip(
        puzzle.pieces, read_puzzle([tmp_path / f"a{suffix}"]).pieces, strict=True
    ):
        shifts = np.subtract(after.shape.outline, before.shape.outline)
        assert np.ptp(shifts, axis=0).max() < 1e-4


def test_a_shared_line_is_cut_once(tmp_path):
    answer = generate(20)
    write_result(answer, tmp_path / "cut.svg")
    strokes = svg.read((tmp_path / "cut.svg").read_text()).strokes
    cut = sum(shapely.LineString(s.points).length for s in strokes if s.pen.role == "pieces")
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


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("suffix", [".svg", ".dxf", ".pdf"])
@pytest.mark.parametrize("frame", ["random", ISLAND, ROUND])
@pytest.mark.parametrize("beam", [0, 0.25])
def test_a_gift_reads_back_as_the_same_puzzle(tmp_path, suffix, frame, beam):
    answer, path = generate(9, "voronoi", 2, frame=frame), tmp_path / f"gift{suffix}"
    write_result(answer, path, Cutting(beam, numbers=True, base=True, border=12))
    read = read_puzzle([path])
    assert_same(read, answer.puzzle, rel=1e-4)
    for name, shape in answer.puzzle.shapes.items():  # with the numbers that are engraved
        assert read.shapes[name].polygon.area == pytest.approx(shape.polygon.area, rel=1e-4)


def layers(path):
    found = defaultdict(list)
    for stroke in svg.read(path.read_text()).strokes:
        found[stroke.pen.role or stroke.pen.layers[0]].append(shapely.Polygon(stroke.points))
    return found


def sides(polygon):
    return np.ptp(shapely.get_coordinates(polygon), axis=0).tolist()


def test_the_beam_burns_only_waste(tmp_path):
    halves = [Shape.of(shapely.box(x, 0, x + 50, 60)) for x in (0, 50)]
    puzzle = Puzzle(
        (Shape.of(shapely.box(0, 0, 100, 60)),), tuple(map(Piece, "AB", halves)), unit="mm"
    )
    answer = Result("solved", puzzle, tuple(Placement(name, False, 0, (0, 0)) for name in "AB"))
    write_result(answer, tmp_path / "a.svg", Cutting(beam=0.2, base=True, border=7))
    cut = layers(tmp_path / "a.svg")
    assert [sides(piece) for piece in cut["pieces"]] == [pytest.approx([50.2, 60.2])] * 2
    assert sides(cut["frame"]) == pytest.approx([99.8, 59.8])
    assert sides(cut["board"]) + sides(cut["base"]) == pytest.approx([114.2, 74.2] * 2)
    parts = [*cut["pieces"], *cut["board"], *cut["base"]]
    assert min(a.distance(b) for a, b in combinations(parts, 2)) > 1


def test_each_number_is_engraved_first_and_within_its_piece(tmp_path):
    write_puzzle(generate(12).puzzle, tmp_path / "a.svg", Cutting(numbers=True))
    cut = layers(tmp_path / "a.svg")
    assert list(cut) == ["engrave", "pieces", "frame", "board"]
    within = shapely.contains(np.array(cut["pieces"])[:, None], cut["engrave"])
    assert within.any(axis=0).all() and within.any(axis=1).all()


def test_knob_holes_do_not_make_shared_lines_be_cut_twice(tmp_path):
    answer = generate(6, "voronoi")
    shapes = (piece.shape.polygon for piece in answer.puzzle.pieces)
    holed = (Shape.of(shape - shape.centroid.buffer(3)) for shape in shapes)
    puzzle = replace(answer.puzzle, pieces=tuple(map(Piece, answer.puzzle.shapes, holed)))
    write_result(replace(answer, puzzle=puzzle), tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count("<polygon") == 6 + 2
    assert_same(read_puzzle([tmp_path / "a.svg"]), puzzle)


def test_pieces_with_no_frame_read_back_with_none(tmp_path):
    squares = (Shape.of(shapely.box(0, 0, side, side)) for side in (30, 40, 50))
    puzzle = Puzzle((), tuple(map(Piece, "ABC", squares)), unit="mm")
    write_puzzle(puzzle, tmp_path / "a.dxf")
    read = read_puzzle([tmp_path / "a.dxf"])
    assert (len(read.frame), len(read.pieces)) == (0, 3)


def test_a_guessed_size_is_said(tmp_path):
    with pytest.warns(DoubtWarning, match=r"a\.svg: .*1 unit was cut as 1 mm.*--unit"):
        write_puzzle(replace(generate(3).puzzle, unit=None), tmp_path / "a.svg")


def test_what_cannot_be_cut_as_asked_is_refused(tmp_path):
    pinhole = Shape.of(shapely.box(0, 0, 30, 30) - shapely.box(9, 9, 9.1, 9.1))
    puzzle = Puzzle((), (Piece("片", pinhole),), unit="mm")
    for cutting, cause in [
        (Cutting(beam=0.2), "too fine for a beam of 0.2 mm"),
        (Cutting(numbers=True), "cannot be engraved"),
        (Cutting(base=True), "no frame"),
    ]:
        with pytest.raises(InputError, match=cause):
            write_puzzle(puzzle, tmp_path / "a.svg", cutting)
    assert not list(tmp_path.iterdir())


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.doc: the name must end in"):
        write_puzzle(generate(3).puzzle, tmp_path / "a.doc")
