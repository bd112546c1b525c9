"""Packing onto sheets, plain rows, margins and engraved parts."""

from dataclasses import replace

import pytest
import shapely
from shapely import affinity, box

import polypuzzle
from polypuzzle import InputError, Mark, Piece, Puzzle, Shape

OCTAGON = box(6, 6, 31, 17).buffer(6, join_style="bevel")  # 37 by 23
WEDGE = shapely.Polygon([(0, 0), (40, 0), (0, 20)])


def parts(*polygons, frame=()):
    pieces = (Piece(str(n), Shape.of(polygon)) for n, polygon in enumerate(polygons))
    return Puzzle(tuple(map(Shape.of, frame)), tuple(pieces))


def pack(puzzle, nodes=8000, **how):
    result = polypuzzle.pack(puzzle, time_limit=None, node_limit=nodes, **how)
    assert polypuzzle.verify(result).ok
    return result, [each.polygon(puzzle.shapes[each.piece]) for each in result.placements]


@pytest.mark.parametrize(
    ("frame", "spacing"),
    [
        (box(0, 0, 185, 138), 0),
        (box(0, 0, 138, 185), 0),
        (affinity.rotate(box(0, 0, 193, 148), 25), 2),
        (box(0, 0, 222, 138) - box(111, 92, 222, 138), 0),
    ],
)
def test_like_parts_that_fit_in_rows_are_all_placed(frame, spacing):
    turned = [affinity.rotate(OCTAGON, 37 * n) for n in range(30)]
    result, _ = pack(parts(*turned, frame=[frame]), nodes=0, spacing=spacing)
    assert (result.status, result.method) == ("solved", "rows")


def test_rows_are_the_least_that_a_packing_ends_with():
    result, _ = pack(parts(*[OCTAGON] * 31, frame=[box(0, 0, 187, 140)]), nodes=500)
    assert len(result.placements) == 30


@pytest.mark.parametrize("sheet", [(100, 50), (50, 100)])
def test_the_nest_saves_a_sheet_on_rows_and_leaves_an_offcut(sheet):
    puzzle, how = parts(*[WEDGE] * 11), {"sheet": sheet, "spacing": 1, "margin": 2}
    assert len(pack(puzzle, nodes=0, **how)[0].puzzle.frame) == 3
    result, placed = pack(puzzle, **how)
    first, last = (opening.polygon for opening in result.puzzle.frame)
    assert result.status == "solved" and first.equals(box(0, 0, *sheet)) and last.area == first.area
    assert (first | last).buffer(-1.999).covers(placed).all()
    along = sheet.index(100)
    end = shapely.total_bounds([part for part in placed if last.covers(part)])[2 + along]
    offcut = last.bounds[2 + along] - end
    assert offcut > 50 and f"{offcut:.4g}" in result.reason


def test_a_long_part_lies_askew_and_one_too_long_is_named():
    result, _ = pack(parts(box(0, 0, 105, 2), box(0, 0, 120, 2), WEDGE), sheet=(100, 50))
    assert (result.status, result.unplaced, len(result.puzzle.frame)) == ("impossible", ("1",), 1)
    assert result.reason.startswith("piece 1 is too large for the sheet; the rest take 1 sheet")


def test_a_margin_is_kept_from_any_frame_and_checked():
    result, placed = pack(parts(*[WEDGE] * 2, frame=[shapely.Point(0, 0).buffer(30)]), margin=5)
    assert result.status == "solved" and result.puzzle.frame[0].polygon.area > 2800
    assert shapely.distance(result.puzzle.frame[0].polygon.exterior, placed).min() > 4.999
    assert not polypuzzle.verify(replace(result, margin=12)).ok


@pytest.mark.parametrize("scale", [1, 0.97])
def test_an_engraved_part_is_never_flipped(scale):
    frame = shapely.Polygon([(0, 0), (70, 0), (10, 31)])
    plain = parts(affinity.scale(frame, -scale, scale), frame=[frame])
    [piece], marks = plain.pieces, (Mark((((40, 9), (50, 9)),)),)
    engraved = replace(plain, pieces=(replace(piece, marks=marks),))
    flipped, _ = pack(plain)
    assert flipped.placements[0].flipped and not pack(engraved, nodes=2000)[0].placements
    assert "engraved" in polypuzzle.verify(replace(flipped, puzzle=engraved)).problems[0]


@pytest.mark.parametrize(
    "how",
    [{"sheet": (0, 5)}, {"margin": 25}, {"margin": -1}, {"spacing": 1e11}, {"leave": [(1, 1)]}],
)
def test_what_no_sheet_allows_is_refused(how):
    with pytest.raises(InputError):
        polypuzzle.pack(parts(WEDGE), **{"sheet": (100, 50)} | how)
