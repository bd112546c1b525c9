import math

import ezdxf
import numpy as np
import pytest
import shapely

from polypuzzle.files import DoubtWarning
from polypuzzle.formats import read_puzzle
from polypuzzle.formats.drawing.dxf_shapes import SHAPES
from tests.formats.drawn import (
    FRAME,
    PIECES,
    assert_usual,
    dxf,
    edges,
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
    assert only(tmp_path, draw).area == pytest.approx(area, rel=5e-4)


def bare(*entities, header=""):
    """A file as small programs write it: no tables, and perhaps no header."""
    header = header and f"0 SECTION 2 HEADER {header} 0 ENDSEC"
    return "\n".join(f"{header} 0 SECTION 2 ENTITIES {' '.join(entities)} 0 ENDSEC 0 EOF".split())


@pytest.mark.parametrize("header", ["", "9 $ACADVER 1 AC1009", "9 $LTSCALE 40 1"])
def test_a_file_with_no_header_has_no_unit_and_keeps_its_outlines_closed(tmp_path, header):
    rings = (" ".join(f"10 {x} 20 {y}" for x, y in ring) for ring in (FRAME, *PIECES))
    start = "0 LWPOLYLINE 100 AcDbEntity 8 0 100 AcDbPolyline 90 4 70 1"
    text = bare(*(f"{start} {ring}" for ring in rings), header=header)
    assert_usual(puzzle := read(tmp_path, "a.dxf", text))
    assert puzzle.unit is None
    inches = read(tmp_path, "a.dxf", text, unit="inches")
    assert (inches.unit, inches.frame[0].polygon.length) == ("mm", pytest.approx(320 * 25.4))


def test_a_line_may_give_both_its_x_before_its_y(tmp_path):
    lines = (edge for ring in (FRAME, *PIECES) for edge in edges(ring))
    text = bare(*(f"0 LINE 8 0 10 {a} 11 {c} 20 {b} 21 {d}" for (a, b), (c, d) in lines))
    assert_usual(read(tmp_path, "a.dxf", text))


def test_splines_of_low_degree_keep_their_shape(tmp_path):
    straight = only(tmp_path, lambda _, s: s.add_open_spline([*WEDGE, WEDGE[0]], degree=1))
    assert straight.equals(shapely.Polygon([(x, -y) for x, y in WEDGE]))

    def parabola(_, space):
        space.add_open_spline([(0, 0), (50, 60), (100, 0)], degree=2)
        space.add_line((0, 0), (100, 0))

    assert only(tmp_path, parabola).area == pytest.approx(2000, rel=5e-4)


def test_a_rational_spline_is_a_true_circle(tmp_path):
    circle = only(tmp_path, lambda _, s: s.add_circle((0, 0), 90).to_spline())
    assert abs(np.hypot(*shapely.get_coordinates(circle).T) - 90).max() < 0.02
    assert circle.area == pytest.approx(math.pi * 8100, rel=5e-4)


def test_the_control_points_of_a_fitted_polyline_are_no_corners(tmp_path):
    def draw(_, space):
        line = space.add_polyline2d([], close=True, dxfattribs={"flags": 4})
        line.append_vertices([(-50, -50), (90, -50), (-50, 70)], dxfattribs={"flags": 16})
        line.append_vertices(WEDGE, dxfattribs={"flags": 8})

    assert only(tmp_path, draw).area == pytest.approx(150)


@pytest.mark.parametrize("bulge", [1, -1])
@pytest.mark.parametrize("up", [1, -1])
def test_a_bulge_and_an_arc_go_the_right_way_round(tmp_path, bulge, up):
    facing = {"extrusion": (0, 0, up)}

    def bulging(_, space):
        space.add_lwpolyline([(0, 0, bulge), (0, 100, 0)], "xyb", close=True, dxfattribs=facing)

    def arc(_, space):
        space.add_arc((0, 50), 50, -90 * bulge, 90 * bulge, dxfattribs=facing)
        space.add_line((0, 0), (0, 100))

    left, right = sorted([0, 50 * bulge * up])
    for draw in (bulging, arc):
        assert only(tmp_path, draw).bounds == pytest.approx((left, -100, right, 0), abs=0.01)


def test_colour_comes_from_the_layer_or_the_block(tmp_path):
    def draw(document, space):
        usual(document, space)
        document.layers.add("second", color=5)
        space.add_circle((130, 20), 3, {"layer": "second"})
        document.blocks.new("dot").add_circle((0, 0), 3, {"color": 0})
        space.add_blockref("dot", (220, 15), {"true_color": 0x0000FF})

    with pytest.warns(DoubtWarning, match="2 lines in blue"):
        assert_usual(read(tmp_path, "a.dxf", dxf(draw)))


def test_a_bug_of_ours_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setitem(SHAPES, "POLYLINE", lambda entity: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read(tmp_path, "a.dxf", dxf(usual))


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
def test_bad_blocks_are_refused(tmp_path, monkeypatch, draw, cause):
    monkeypatch.setattr("polypuzzle.formats.drawing.dxf.MAX_ELEMENTS", 2000)
    assert cause in refusal(tmp_path, "bad.dxf", dxf(draw))


def test_damaged_and_oversized_files_are_refused(tmp_path):
    text = dxf(usual)
    assert "cut short" in refusal(tmp_path, "a.dxf", text[: text.rindex("POLYLINE")])
    assert "not a DXF" in refusal(tmp_path, "a.dxf", "")
    assert "not a DXF" in refusal(tmp_path, "a.dxf", "hello\nthere\nEOF")
    assert "limit of 80 MB" in refusal(tmp_path, "a.dxf", b" " * 80_000_001)
