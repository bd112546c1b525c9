"""Curved pieces, whose outlines must follow the cut to a fraction of a pixel."""

import numpy as np
import pytest
import shapely
import skimage.data
from PIL import Image
from shapely import affinity

from polypuzzle.generate import Print, generate, render_scan
from polypuzzle.vision import extract
from polypuzzle.vision.prints import with_prints
from tests.vision.drawing import BLACK, WHITE, Table, blotches, cut, in_rows, misfit

SIZE = (800, 520)
JIGSAW = in_rows(cut(6, 1, "jigsaw", (360, 240))[1], right=780, gap=25)
SHARDS = in_rows(cut(6, 1, "shards", (300, 220))[1], right=780, gap=25)
GREEN = (40, 150, 70)


def read(table, tmp_path):
    return extract([table.save(tmp_path / "a.png")], need_frame=False).puzzle


def twins(puzzle, truth):
    """Each true piece, and the id and outline of the one seen in its place."""
    seen = {name: shapely.Polygon(ring) for name, ring in puzzle.pictures[0].pieces.items()}
    assert len(seen) == len(truth)
    names = [min(seen, key=lambda name: seen[name].centroid.distance(t.centroid)) for t in truth]
    return [(true, name, seen[name]) for true, name in zip(truth, names, strict=True)]


def mean_error(puzzle, truth):
    """Of the worst piece, in pixels."""
    return max((true ^ seen).area / true.length for true, _, seen in twins(puzzle, truth))


def worst_error(puzzle, truth):
    return max(true.hausdorff_distance(seen) for true, _, seen in twins(puzzle, truth))


@pytest.mark.parametrize("truth", [JIGSAW, SHARDS], ids=["jigsaw", "shards"])
def test_curves_are_followed_to_a_fraction_of_a_pixel(tmp_path, truth):
    puzzle = read(Table(SIZE).lay(*truth), tmp_path)
    assert mean_error(puzzle, truth) < 0.2
    assert all(len(piece.shape.outline) <= 300 for piece in puzzle.pieces)


def test_corners_stay_sharp_and_the_rim_straight(tmp_path):
    puzzle = read(Table(SIZE).lay(*JIGSAW), tmp_path)
    assert worst_error(puzzle, JIGSAW) < 0.8
    for true, _, seen in twins(puzzle, JIGSAW):
        longest = [np.hypot(*np.diff(p.exterior.coords, axis=0).T).max() for p in (true, seen)]
        assert longest[1] == pytest.approx(longest[0], abs=1)


def test_the_dark_sides_of_thick_pieces_are_left_out(tmp_path):
    assert mean_error(read(Table(SIZE).lay(*JIGSAW, side=(3, 5)), tmp_path), JIGSAW) < 0.3


def test_a_scanners_shadow_is_left_out_though_the_print_is_dark(tmp_path):
    table = Table(SIZE, WHITE)
    for drop, grey in ((7, 200), (6, 150), (5, 90), (4, 50), (2, 40)):
        table.lay(*(affinity.translate(p, 0, drop) for p in JIGSAW), colour=(grey,) * 3, grain=0)
    reds = blotches(0, 30, 70) * (2.5, 0.6, 0.6)
    assert mean_error(read(table.lay_printed(JIGSAW, reds), tmp_path), JIGSAW) < 0.8


@pytest.mark.parametrize("flaw", ["bite", "fluff"])
def test_a_jigsaws_flaws_are_bridged(tmp_path, flaw):
    first = JIGSAW[0]
    corners = np.array(first.exterior.coords)
    rim = np.hypot(*np.diff(corners, axis=0).T).argmax()
    spot = shapely.Point(0.75 * corners[rim] + 0.25 * corners[rim + 1])
    table = Table(SIZE, BLACK)
    if flaw == "bite":
        stripe = shapely.LineString([spot, first.centroid]).buffer(5) & spot.buffer(25)
        table.lay_printed(JIGSAW, blotches(0, 60, 250)).lay(stripe, colour=BLACK)
    else:
        table.lay(first | spot.buffer(5), *JIGSAW[1:])
    assert worst_error(read(table, tmp_path), JIGSAW) < (6 if flaw == "bite" else 2)


def test_a_jpegs_ringing_on_coloured_card_closes_no_socket(tmp_path):
    answer = generate(12, "jigsaw", 3, size=(100, 75))
    printed = Print(skimage.data.coffee(), answer)
    scan = render_scan(answer.puzzle, part="pieces", printed=printed)
    Image.fromarray(scan.pixels).save(tmp_path / "scan.jpg", quality=75)
    puzzle = extract([tmp_path / "scan.jpg"], need_frame=False).puzzle
    assert len(puzzle.pieces) == 12
    truth = list(map(shapely.Polygon, scan.pieces.values()))
    assert all(true.buffer(5).contains(seen) for true, _, seen in twins(puzzle, truth))


def test_a_socket_with_a_narrow_mouth_is_no_bite(tmp_path):
    wide, narrow = (
        shapely.box(0, 0, 150, 150)
        - shapely.Point(75, 30).buffer(17)
        - shapely.box(75 - half, 0, 75 + half, 30)
        for half in (15, 8)
    )
    knob = shapely.Point(75, 162).buffer(20)
    laid = in_rows([narrow | knob] + [wide | knob] * 5, right=780, gap=25)
    assert mean_error(read(Table(SIZE).lay(*laid), tmp_path), laid) < 0.3


def test_the_edge_print_runs_evenly_from_the_first_corner_clear_of_the_bevel(tmp_path):
    down, across = np.indices(SIZE[::-1])
    pattern = 170 + 70 * np.sin(across / 9) * np.sin(down / 9)  # a ramp alone is only uneven light
    picture = np.dstack([pattern, 10 + across / 8, 50 + down / 3])
    table = Table(SIZE, GREEN).lay(*JIGSAW, colour=(250, 250, 250), grain=0)
    puzzle = read(table.lay_printed([p.buffer(-2) for p in JIGSAW], picture), tmp_path)
    usual = np.median(shapely.area(JIGSAW)) ** 0.5
    for piece in with_prints(puzzle).pieces:
        colours = np.frombuffer(piece.edge_print, np.uint8).reshape(-1, 3)
        ring = shapely.LinearRing(puzzle.pictures[0].pieces[piece.id])
        assert ring.length / len(colours) == pytest.approx(usual / 80, 0.02)
        steps = ring.interpolate(np.arange(len(colours)) / len(colours), normalized=True)
        x, y = shapely.get_coordinates(steps).T
        wanted = np.column_stack([10 + x / 8, 50 + y / 3])
        assert np.percentile(abs(colours[:, 1:] - wanted), 95) < 8


def test_a_round_piece_among_polygons_is_the_only_curve(tmp_path):
    disc, dodecagon = (shapely.Point(x, 410).buffer(85, n) for x, n in ((150, 64), (400, 3)))
    polygons = [*in_rows(cut(5, size=(260, 200))[1], right=780), dodecagon]
    puzzle = read(Table(SIZE).lay(disc, *polygons), tmp_path)
    (_, name, seen), *_ = twins(puzzle, [disc, *polygons])
    assert seen.hausdorff_distance(disc) < 0.4
    assert misfit([piece for piece in puzzle.pieces if piece.id != name], polygons, scale=1) < 1


def test_many_pictures_keep_their_order(tmp_path):
    paths = [
        Table(SIZE).lay(*JIGSAW[:count]).save(tmp_path / f"{count}.png") for count in (3, 1, 2)
    ]
    pictures = extract(paths, need_frame=False).puzzle.pictures
    assert [list(picture.pieces) for picture in pictures] == [
        ["1", "2", "3"],
        ["1.png"],
        ["5", "6"],
    ]
