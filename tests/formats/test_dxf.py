import math

import ezdxf
import pytest
import shapely

from polypuzzle.formats import read_puzzle
from tests.formats.drawn import (
    FRAME,
    PIECES,
    assert_usual,
    dxf,
    polygons,
    read,
    refusal,
    save,
    svg,
)

WEDGE = [(0, 0), (30, 0), (0, 10)]


def usual(_, space):
    for ring in (FRAME, *PIECES):
        space.add_polyline2d(ring, close=True)


def only(tmp_path, draw):
    [shape] = read(tmp_path, "one.dxf", dxf(draw)).frame
    return shape.polygon


@pytest.mark.parametrize(
    ("code", "unit", "scale"), [(4, "mm", 1), (1, "mm", 25.4), (5, "mm", 10), (0, None, 1)]
)
def test_units_give_true_size(tmp_path, code, unit, scale):
    puzzle = read(tmp_path, "a.dxf", dxf(usual, code))
    assert puzzle.unit == unit
    assert puzzle.frame[0].polygon.length == pytest.approx(320 * scale)


def test_an_inch_frame_and_millimetre_pieces_are_one_puzzle(tmp_path):
    inches = [(x / 25.4, y / 25.4) for x, y in FRAME]
    frame = save(tmp_path, "a.dxf", dxf(lambda _, s: s.add_lwpolyline(inches, close=True), 1))
    assert_usual(read_puzzle([frame, save(tmp_path, "b.svg", svg(polygons(*PIECES)))]))


def test_nested_and_mirrored_blocks(tmp_path):
    def draw(document, space):
        document.blocks.new("wedge", base_point=(-5, 0)).add_lwpolyline(WEDGE, close=True)
        document.blocks.new("turned").add_blockref("wedge", (0, 0), {"rotation": 90})
        space.add_blockref("turned", (100, 50), {"xscale": -2, "yscale": 3})

    seen = shapely.Polygon([(100, -65), (100, -155), (120, -65)])
    assert only(tmp_path, draw).hausdorff_distance(seen) < 1e-9


def test_an_outline_mirrored_by_its_extrusion(tmp_path):
    def draw(_, space):
        space.add_lwpolyline(WEDGE, close=True, dxfattribs={"extrusion": (0, 0, -1)})

    assert only(tmp_path, draw).equals(shapely.Polygon([(0, 0), (-30, 0), (0, -10)]))


def test_an_array_of_blocks_gives_each_copy(tmp_path):
    def draw(document, space):
        document.blocks.new("wedge").add_lwpolyline(WEDGE, close=True)
        space.add_blockref("wedge", (0, 0)).grid(size=(2, 3), spacing=(40, 40))

    assert len(read(tmp_path, "a.dxf", dxf(draw)).pieces) == 6


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (lambda _, s: s.add_circle((0, 0), 50), math.pi * 2500),
        (lambda _, s: s.add_ellipse((0, 0), (50, 0), 0.4), math.pi * 1000),
        (
            lambda _, s: (s.add_arc((0, 0), 50, 0, 180), s.add_line((-50, 0), (50, 0))),
            math.pi * 1250,
        ),
        (
            lambda _, s: s.add_lwpolyline([(0, 0, 1), (100, 0, 0)], "xyb", close=True),
            math.pi * 1250,
        ),
        (
            lambda _, s: (
                s.add_open_spline([(0, 0), (0, 60), (100, 60), (100, 0)]),
                s.add_line((0, 0), (100, 0)),
            ),
            3600,
        ),
    ],
)
def test_curves_are_flattened(tmp_path, draw, area):
    assert only(tmp_path, draw).area == pytest.approx(area, rel=0.012)


def test_hidden_layers_text_and_dimensions_are_not_cut(tmp_path):
    def draw(document, space):
        usual(document, space)
        document.layers.add("Sketch").off()
        space.add_circle((0, 200), 10, {"layer": "SKETCH"})
        space.add_text("A")
        space.add_linear_dim((0, -9), (0, 0), (100, 0)).render()

    assert_usual(read(tmp_path, "a.dxf", dxf(draw)))


def test_files_as_programs_and_editors_save_them(tmp_path):
    assert_usual(read(tmp_path, "old.DXF", dxf(usual, 0, "R12")))
    assert_usual(read(tmp_path, "a.dxf", "\ufeff" + dxf(usual).replace("\n", " \r\n") + "\r\n"))
    document = ezdxf.new(units=4)
    usual(document, document.modelspace())
    document.saveas(tmp_path / "binary.dxf", fmt="bin")
    assert_usual(read_puzzle([tmp_path / "binary.dxf"]))


def expansion(document, space):
    document.blocks.new("b0")
    for n in range(9):
        block = document.blocks.new(f"b{n + 1}")
        for _ in range(10):
            block.add_blockref(f"b{n}", (0, 0))
    space.add_blockref("b9", (0, 0))


def cycle(document, space):
    document.blocks.new("a").add_blockref("a", (1, 1))
    space.add_blockref("a", (0, 0))


def array(document, space):
    document.blocks.new("a").add_circle((0, 0), 1)
    space.add_blockref("a", (0, 0)).grid(size=(30_000, 30_000), spacing=(3, 3))


def missing(document, space):
    usual(document, space)
    space.add_blockref("lost", (0, 0))


@pytest.mark.parametrize(
    ("draw", "cause"),
    [(expansion, "limit"), (cycle, "levels"), (array, "limit"), (missing, "lost")],
)
def test_bad_blocks_are_refused(tmp_path, draw, cause):
    assert cause in refusal(tmp_path, "bad.dxf", dxf(draw))


def test_damaged_and_oversized_files_are_refused(tmp_path):
    text = dxf(usual)
    assert "cut short" in refusal(tmp_path, "a.dxf", text[: text.rindex("POLYLINE")])
    assert "not a DXF" in refusal(tmp_path, "a.dxf", "")
    assert "not a DXF" in refusal(tmp_path, "a.dxf", "hello\nthere\nEOF")
    assert "limit of 20 MB" in refusal(tmp_path, "a.dxf", b" " * 20_000_001)
