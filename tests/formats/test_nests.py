"""The cut files of a packing."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely

from polypuzzle.formats import Cutting, write_puzzle, write_result, write_sheets
from polypuzzle.formats.cut.arcs import smoothed
from polypuzzle.formats.drawing import dxf, pdf, svg
from polypuzzle.formats.drawing.strokes import flattened
from polypuzzle.model import InputError, Mark, Piece, Placement, Puzzle, Result, Shape, Text

# A disc on a stem, with a hole.
TAG = Shape.of(
    (shapely.Point(0, 0).buffer(15, 32) | shapely.box(0, -4, 30, 4)) - shapely.box(22, -1, 26, 1)
)
STRIPE = Mark((((-9, 5), (9, 5)),), "#ff0000")
NAME = Mark((((-8, 0), (-3, 0), (-8, 5)),), "#000000", "fill", Text("<A&b>"))
SHEETS = tuple(Shape.of(shapely.box(left, 0, left + 100, 60)) for left in (0, 110))
NEST = Result(
    "solved",
    Puzzle(SHEETS, (Piece("A", TAG, marks=(STRIPE, NAME)), Piece("B", TAG)), unit="mm"),
    (Placement("A", False, 90, (20, 20)), Placement("B", True, 30, (160, 40))),
    packed=True,
)


def read(path):
    data, suffix = Path(path).read_bytes(), Path(path).suffix
    return (
        svg.read(data.decode())
        if suffix == ".svg"
        else {".dxf": dxf, ".pdf": pdf}[suffix].read(data)
    )


@pytest.mark.parametrize("suffix", [".svg", ".dxf", ".pdf"])
def test_each_sheet_has_its_parts_in_place_and_no_edge(tmp_path, suffix):
    paths = write_sheets(NEST, tmp_path / f"cut{suffix}", Cutting(beam=0.2))
    assert paths == [str(tmp_path / f"cut-0{n}{suffix}") for n in (1, 2)]
    for path, placement, left in zip(paths, NEST.placements, (0, 110), strict=True):
        hole, outline = [stroke for stroke in read(path).strokes if stroke.pen.role]
        assert (hole.pen.colour, outline.pen.colour) == ("#00ff00", "#ff0000")
        assert outline.curves and len(outline.points) < 25
        corner = (left, 60 * (suffix == ".dxf"))
        rings = [ring.points + corner for ring in flattened([outline, hole], 0.001)]
        true = placement.polygon(TAG).buffer(0.1, join_style="mitre")
        assert shapely.Polygon(rings[0], rings[1:]).hausdorff_distance(true) < 0.015


@pytest.mark.parametrize("suffix", [".svg", ".dxf", ".pdf"])
def test_engraving_comes_first_and_never_in_a_colour_that_cuts(tmp_path, suffix):
    drawing = read(write_sheets(NEST, tmp_path / f"cut{suffix}")[0])
    stripe, *letters, _, _ = drawing.strokes
    down = np.array([0, 60 * (suffix == ".dxf")])
    assert (stripe.pen.layers, stripe.pen.colour) == (("engrave",), "#0000ff")
    assert stripe.points + down == pytest.approx(np.array([(15, 11), (15, 29)]), abs=1e-4)
    if suffix == ".pdf":  # as outlines, which run down from the text's origin
        bounds = shapely.MultiPoint(np.vstack([letter.points for letter in letters])).bounds
        assert bounds == pytest.approx((20, 12.5, 23.8, 30), abs=0.6)
    else:
        [text] = drawing.texts
        assert text.text.words == "<A&b>"
        assert text.points + down == pytest.approx(np.array([(20, 12), (20, 17), (15, 12)]))


def test_an_svg_is_the_size_of_its_sheet_in_hairlines(tmp_path):
    inches = replace(NEST, puzzle=replace(NEST.puzzle, unit="in"))
    text = Path(write_sheets(inches, tmp_path / "cut.svg")[1]).read_text()
    assert 'width="2540.0mm" height="1524.0mm"' in text and 'stroke-width="0.0254"' in text


def test_a_part_in_a_hole_is_cut_before_that_hole(tmp_path):
    ring = Shape.of(shapely.box(0, 0, 50, 50) - shapely.box(5, 5, 45, 45))
    pieces = Piece("ring", ring), Piece("core", Shape.of(shapely.box(9, 9, 30, 30)))
    in_place = tuple(Placement(piece.id, False, 0, (0, 0)) for piece in pieces)
    nest = replace(NEST, puzzle=replace(NEST.puzzle, pieces=pieces), placements=in_place)
    assert write_sheets(nest, tmp_path / "cut.svg") == [str(tmp_path / "cut.svg")]
    cuts = [(stroke.name, stroke.pen.role) for stroke in read(tmp_path / "cut.svg").strokes]
    assert cuts == [("core", "holes"), ("", "holes"), ("ring", "pieces")]


def test_parts_too_near_for_the_beam_are_refused_and_nothing_is_written(tmp_path):
    near = Placement("A", False, 0, (130, 15)), Placement("B", False, 0, (175.1, 15))
    with pytest.raises(InputError, match=r"'A' and 'B' lie nearer .* --spacing 0\.2"):
        write_sheets(replace(NEST, placements=near), tmp_path / "cut.svg", Cutting(beam=0.2))
    assert not list(tmp_path.iterdir())


def test_what_a_nest_lacks_is_said(tmp_path):
    said, at_edge = [], replace(NEST, placements=(Placement("A", False, 0, (15, 15)),))
    (tmp_path / "cut-01.svg").touch()
    write_sheets(at_edge, tmp_path / "cut.svg", Cutting(beam=0.2), said.append)
    causes = "0.1 mm past the sheet's edge", "left out 1 of the pieces", "an earlier nest"
    assert all(cause in line for cause, line in zip(causes, said, strict=True))


def test_a_border_makes_a_tray_of_a_packing(tmp_path):
    [path] = write_sheets(NEST, tmp_path / "cut.svg", Cutting(border=5))
    assert {"frame", "board"} < {stroke.pen.role for stroke in read(path).strokes}


def test_a_puzzles_cut_file_keeps_engraving_unless_it_would_be_mirrored(tmp_path):
    write_puzzle(NEST.puzzle, tmp_path / "a.svg")
    stripe, *cuts = read(tmp_path / "a.svg").strokes
    [part] = [shapely.Polygon(cut.points) for cut in cuts if cut.name == "A"]
    assert stripe.points[0] - part.bounds[:2] == pytest.approx((6, 20))
    said, face_down = [], (replace(NEST.placements[0], flipped=True),)
    result = replace(NEST, packed=False, placements=face_down)
    write_result(result, tmp_path / "a.svg", warn=said.append)
    assert "engrave" not in (tmp_path / "a.svg").read_text() and "face down" in said[0]


def test_a_circle_becomes_a_few_arcs_but_a_polygon_keeps_its_corners():
    def ring(corners):
        angles = np.linspace(0, math.tau, corners + 1) % math.tau
        return 20 * np.column_stack([np.cos(angles), np.sin(angles)])

    bulges = smoothed(ring(120)).rows[:-1, 2]
    assert len(bulges) <= 4 and 4 * np.arctan(bulges).sum() == pytest.approx(math.tau)
    assert not smoothed(ring(48)).rows[:, 2].any()
