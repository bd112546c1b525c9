"""A jigsaw that is partly assembled: its parts, questions about it, and a person's rulings."""

import json
from dataclasses import replace
from random import Random

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image
from shapely.affinity import scale, translate

import polypuzzle
from polypuzzle import InputError, Piece, Puzzle, Ruling, Shape
from polypuzzle.generate import render_scan
from polypuzzle.report import render, terminal
from polypuzzle.report.steps import steps
from polypuzzle.vision.knobs import is_knobbed
from tests import begun
from tests.vision.drawing import BLACK, GREY, WHITE, Table, in_rows

NODES = 60_000
GREEN = 40, 90, 60


@pytest.fixture(scope="module")
def bordered(tmp_path_factory):
    """The border of 20 pieces is done, and scanned apart from the six that go inside."""
    folder, table = tmp_path_factory.mktemp("bordered"), begun.Table(20, begun.Table.is_inside)
    paths = table.shoot(folder / "border.jpg", [table.part]), table.shoot(folder / "loose.jpg")
    return table, polypuzzle.ask(polypuzzle.load(*paths))


def test_a_border_is_one_piece_that_the_rest_fill_and_the_guide_starts_from(bordered):
    table, puzzle = bordered[0], bordered[1].puzzle
    assert not puzzle.frame and [len(s.holes) for s in puzzle.shapes.values()] == [1] + [0] * 6
    result = polypuzzle.solve(puzzle, node_limit=NODES, jobs=1)
    assert result.status == "solved" and table.worst_miss(result) < 0.1
    assert [step.is_part for step in steps(result)] == [True] + [False] * 6
    assert b"It is already assembled. Start from it." in render(result, ".html")


def test_a_plain_part_with_many_holes_is_not_read_inside_out(tmp_path):
    table = begun.Table(108, lambda table, name: table.is_inside(name) and int(name) % 5 == 0)
    alone = replace(table.answer.puzzle, frame=(), pieces=(table.part,))
    render_scan(alone, dpi=70).save(tmp_path / "part.png")
    [part] = polypuzzle.load(tmp_path / "part.png", need_frame=False).pieces
    read, true = (
        each.area / each.envelope.area for each in (part.shape.polygon, table.places["part"])
    )
    assert read == pytest.approx(true, rel=0.01)


def _blank_part(count, gaps, margin):
    """A part, its holes, and a table that reaches `margin` pixels beyond it."""
    places = [*begun.Table(count).places.values()]
    shapes = [translate(scale(each, 3, 3, origin=(0, 0)), margin, margin) for each in places]
    rim = shapely.union_all(shapes).envelope
    holes = []
    for shape in shapes:
        if len(holes) < gaps and (shapely.distance(shape, [rim.exterior, *holes]) > 9).all():
            holes.append(shape)
    size = [round(side + margin) for side in rim.bounds[2:]]
    return holes, Table(size, GREEN).lay(rim - shapely.union_all(holes), colour=WHITE)


@pytest.mark.parametrize(("count", "gaps"), [(48, 3), (192, 1)])
def test_the_few_holes_of_a_blank_part_are_holes(tmp_path, count, gaps):
    _, table = _blank_part(count, gaps, margin=25)
    [part] = polypuzzle.load(table.save(tmp_path / "a.png"), need_frame=False).pieces
    assert len(part.shape.holes) == gaps


def test_one_hole_in_hundreds_is_seen_and_so_is_its_piece_beside_the_part(tmp_path):
    places = begun.Table(300).places.values()
    places = [translate(scale(each, 2, 2, origin=(0, 0)), 30, 30) for each in places]
    rim = shapely.union_all(places).envelope
    hole = next(place for place in places if place.distance(rim.exterior) > 99)
    table = Table((860, 750), GREY).lay(rim - hole, *in_rows([hole], 100, 660), colour=WHITE)
    seams = [shapely.get_coordinates(place).round().astype(np.int32) for place in places]
    cv2.polylines(table.pixels, seams, True, (190, 190, 185))
    shapes = polypuzzle.load(table.save(tmp_path / "a.png")).shapes.values()
    *rest, part = sorted((shape.polygon for shape in shapes), key=shapely.area)
    areas = shapely.area([*map(shapely.Polygon, part.interiors), *rest])
    assert areas == pytest.approx([hole.area] * 2, rel=0.1)


@pytest.mark.parametrize(("lost", "status"), [(0, "solved"), (1, "partial")])
@pytest.mark.parametrize("is_pictured", [False, True])
def test_the_last_pieces_go_into_a_large_part_which_is_solved_only_with_no_hole_left(
    tmp_path, lost, status, is_pictured
):
    places = begun.Table(300).places.values()
    places = [translate(scale(each, 2, 2, origin=(0, 0)), 30, 30) for each in places]
    rim = shapely.union_all(places).envelope
    inner = sorted((p for p in places if p.distance(rim.exterior) > 20), key=shapely.area)
    holes = inner[0], inner[-1]  # the first is too small for the piece that is left
    shapes = [rim - shapely.union_all(holes), *in_rows(holes[lost:], 100, 660)]
    if is_pictured:
        table = Table((860, 750), GREY).lay(*shapes, colour=WHITE)
        puzzle = polypuzzle.load(table.save(tmp_path / "a.png"))
    else:
        puzzle = Puzzle((), tuple(Piece(str(n), Shape.of(s)) for n, s in enumerate(shapes)))
    result = polypuzzle.solve(puzzle, node_limit=NODES, jobs=1)
    assert (result.status, len(result.groups[0])) == (status, len(shapes))


@pytest.mark.parametrize(("seed", "is_apart"), [(1, False), (2, True)])
def test_the_last_printed_piece_goes_into_its_hole(tmp_path, seed, is_apart):
    whole = begun.Table(48, seed=seed)
    last = Random(seed).sample([*filter(whole.is_inside, whole.places)], 1)
    table = begun.Table(48, lambda _, name: name in last, seed=seed)
    laid = ([table.part], table.pieces) if is_apart else ([table.part, *table.pieces],)
    paths = [table.shoot(tmp_path / f"{n}.jpg", each, seed=seed + n) for n, each in enumerate(laid)]
    result = polypuzzle.solve(polypuzzle.load(*paths), node_limit=NODES, jobs=1)
    assert result.status == "solved" and table.worst_miss(result) < 0.1


@pytest.mark.parametrize(("count", "reach"), [(48, 70), (108, 50)])
def test_a_part_that_lacks_a_corner_keeps_its_knobs_in_a_scan_of_its_own(tmp_path, count, reach):
    table = begun.Table(count, lambda t, name: sum(t.places[name].centroid.coords[0]) < reach)
    paths = table.shoot(tmp_path / "part.jpg", [table.part]), table.shoot(tmp_path / "loose.jpg")
    result = polypuzzle.solve(polypuzzle.load(*paths), node_limit=NODES, jobs=1)
    assert result.status == "solved" and table.worst_miss(result) < 0.1


def test_a_last_piece_that_only_has_the_right_knobs_is_not_taken():
    places = [*begun.Table(300).places.values()]
    rim = shapely.union_all(places).envelope
    hole, *others = (place for place in places if place.distance(rim.exterior) > 10)
    moved = [translate(p, *np.subtract(*(s.centroid.coords[0] for s in (hole, p)))) for p in others]
    for wrong in sorted(moved, key=lambda each: (each ^ hole).area)[:5]:
        pieces = Piece("part", Shape.of(rim - hole)), Piece("last", Shape.of(wrong))
        assert polypuzzle.solve(Puzzle((), pieces), node_limit=NODES, jobs=1).status == "partial"


def test_holes_of_a_blank_part_that_fills_its_photo_are_openings(tmp_path):
    holes, table = _blank_part(48, 2, margin=-5)
    loose = Table((400, 200), GREEN).lay(*in_rows(holes), colour=WHITE)
    puzzle = polypuzzle.load(table.save(tmp_path / "a.png"), loose.save(tmp_path / "b.png"))
    assert (len(puzzle.frame), len(puzzle.pieces)) == (2, 2)


def test_pieces_of_the_desks_colour_in_rows_on_a_mat_are_no_holes(tmp_path):
    laid = in_rows([scale(p, 4, 4) for p in begun.Table().places.values()], 120, 120, 800, 30)
    table = Table((950, 750)).lay(shapely.box(60, 60, 890, 690), colour=BLACK)
    path = table.lay(*laid, colour=WHITE, grain=0).save(tmp_path / "a.png")
    assert len(polypuzzle.load(path).pieces) == 12


def test_a_part_in_a_photo_from_another_height_is_brought_to_the_pieces_scale(tmp_path):
    table = begun.Table(20, begun.Table.is_inside)
    paths = table.shoot(tmp_path / "a.png", [table.part], dpi=140), table.shoot(tmp_path / "b.png")
    for path in paths:
        Image.open(path).copy().save(path, dpi=(72, 72))
    result = polypuzzle.solve(polypuzzle.load(*paths), node_limit=NODES, jobs=1)
    assert result.status == "solved" and table.worst_miss(result) < 0.1


def test_the_bays_of_a_frame_are_no_knobs():
    comb = shapely.union_all(
        [
            shapely.box(0, 0, 900, 100),
            *(shapely.box(x, 0, x + 100, 300) for x in range(0, 900, 200)),
        ]
    )
    hourglass = shapely.Polygon([(0, 0), (400, 0), (250, 200), (400, 400), (0, 400), (150, 200)])
    for opening in (comb, hourglass, comb.buffer(15), hourglass.buffer(30)):
        assert not is_knobbed(shapely.get_coordinates(opening)[:-1])


def test_the_right_piece_leads_at_a_spot_and_knows_where_it_goes(bordered):
    table, questions = bordered
    ranks = {}
    for name, true in list(table.names(questions.puzzle).items())[1:]:
        found = questions.at(*table.spot("border.jpg", true), 0)
        ranks[name] = [(each.piece, each.beside) for each in found].index((name, "border"))
    assert sorted(ranks.values())[:-1] == [0] * 5  # one edge alone may have a near twin
    name = min(ranks, key=ranks.get)
    assert [(c.piece, c.beside) for c in questions.where(name)[:1]] == [(name, "border")]


def test_a_place_beyond_the_photos_edge_is_given_as_its_nearest_pixel(bordered):
    puzzle, name = bordered[1].puzzle, bordered[1].puzzle.pieces[1].id
    cropped = replace(puzzle, pictures=tuple(replace(p, size=(20, 10)) for p in puzzle.pictures))
    lines = terminal.candidates(cropped, bordered[1].where(name)[:1], places=True)
    assert "border.jpg:19,9" in " ".join(lines)


def test_nothing_fits_where_the_piece_is_lost(bordered, polypuzzle_command):
    table, questions = bordered
    polypuzzle.save(questions.puzzle, "puzzle.json")
    corner = max(
        table.pieces, key=lambda p: (table.places[p.id].buffer(1) & table.places["part"]).area
    )
    [name] = [name for name, true in table.names(questions.puzzle).items() if true == corner.id]
    at = "--at border.jpg:{:.0f},{:.0f}".format(*table.spot("border.jpg", corner.id))
    printed = polypuzzle_command(f"ask puzzle.json {at} --report lit.png --json found.json")
    with open("found.json") as file:
        assert printed.status == 0 and json.load(file)["candidates"][0]["piece"] == name
    assert (np.asarray(Image.open("lit.png")) == (255, 230, 0)).all(axis=2).sum() > 200
    printed = polypuzzle_command(f"ask puzzle.json {at} --drop {name} --report lit.png")
    assert (printed.status, printed.out[:12]) == (1, "Nothing fits")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("ask samples/tangram.json", "ask one question"),
        ("ask samples/tangram.json --where 9", "there is no piece '9'"),
        ("ask samples/tangram.json --beside 1 --report samples/tiles.png", "is not replaced"),
        ("solve samples/tangram.json --accept 1,1", "not two pieces"),
        ("solve samples/tangram.json --accept 1,2 --forbid 2,1", "both accepted and forbidden"),
    ],
)
def test_a_question_or_a_ruling_that_makes_no_sense_is_refused(polypuzzle_command, line, said):
    printed = polypuzzle_command(line)
    assert printed.status == 2 and said in printed.err


@pytest.fixture(scope="module")
def blank():
    answer = polypuzzle.generate(6, "jigsaw")
    return answer, polypuzzle.ask(replace(answer.puzzle, frame=()))


def pairs(result):
    return {frozenset(joint.pieces) for joint in result.joints}


def test_a_forbidden_joint_is_not_made_even_from_a_solved_start(blank, polypuzzle_command):
    answer, questions = blank
    polypuzzle.save(polypuzzle.solve(questions.puzzle, jobs=1), "solved.json")
    pair = answer.joints[0].pieces
    line = (
        f"solve --start solved.json --forbid {','.join(pair)} --node-limit 6000 --json ruled.json"
    )
    assert polypuzzle_command(line).status == 1
    result = polypuzzle.load_result("ruled.json")
    assert result.puzzle.rulings == (Ruling(pair, False),)
    assert frozenset(pair) not in pairs(result) and len(result.placements) >= 4
    again = polypuzzle.ask(result)
    assert pair[1] not in {each.piece for each in again.beside(pair[0])}
    mended = result.puzzle.ruled(again.ruling(*pair, accepted=True))
    assert (
        len(mended.rulings) == 1
        and polypuzzle.solve(mended, start=result, jobs=1).status == "solved"
    )


def test_an_accepted_joint_is_given_with_no_search_and_kept_in_json(blank, tmp_path):
    answer, questions = blank
    pair = answer.joints[0].pieces
    polypuzzle.save(questions.puzzle.ruled(questions.ruling(*pair, True)), tmp_path / "ruled.json")
    result = polypuzzle.solve(polypuzzle.load(tmp_path / "ruled.json"), node_limit=0, jobs=1)
    assert pairs(result) == {frozenset(pair)} and not polypuzzle.compare(result, answer).wrong


def test_accepted_joints_that_put_two_pieces_in_one_place_are_refused(blank):
    answer, questions = blank
    ruling = questions.ruling(*answer.joints[0].pieces, True)
    [twin] = [replace(p, id="twin") for p in answer.puzzle.pieces if p.id == ruling.pieces[1]]
    puzzle = replace(questions.puzzle, pieces=(*questions.puzzle.pieces, twin))
    with pytest.raises(InputError, match="over each other"):
        polypuzzle.solve(puzzle.ruled(ruling, replace(ruling, pieces=(ruling.pieces[0], "twin"))))


def test_a_ruling_on_polygons_holds_too():
    answer = polypuzzle.generate(6, "cuts", seed=1)
    questions, pair = polypuzzle.ask(answer), answer.joints[0].pieces
    assert pair[1] in {each.piece for each in questions.beside(pair[0])}
    for accepted in (True, False):
        puzzle = answer.puzzle.ruled(questions.ruling(*pair, accepted))
        result = polypuzzle.solve(puzzle, node_limit=1500, jobs=1)
        assert (frozenset(pair) in pairs(result)) == accepted == (result.status == "solved")
