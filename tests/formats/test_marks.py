"""Telling cuts from engraving."""

import pytest

from polypuzzle.model import InputError
from tests.formats import drawn
from tests.formats.drawn import FRAME, PIECES, assert_areas, assert_usual, lines, polygons, svg

BOARD = [(-10, -10), (110, -10), (110, 70), (-10, 70)]
SHEET = [(-20, -20), (880, -20), (880, 550), (-20, 550)]
CUTS = lines([(40, 0), (20, 60)], [(30, 30), (100, 30)])
ROWS = lines(*([(0, y), (100, y)] for y in (20, 40)))
COLUMNS = lines(*([(x, 0), (x, 60)] for x in (25, 50, 75)))
SCORE = lines([(0, 10), (100, 50)])


def zeros(*spots):
    return "".join(f'<circle cx="{x}" cy="{y}" r="{r}"/>' for x, y in spots for r in (2, 3))


def inked(**bodies):
    return "".join(f'<g stroke="{colour}">{body}</g>' for colour, body in bodies.items())


LABELS = zeros((130, 20), (220, 15), (160, 95))


@pytest.fixture
def said():
    return []


@pytest.fixture
def read(tmp_path, said):
    return lambda body, **how: drawn.read(tmp_path, "a.svg", svg(body), warn=said.append, **how)


@pytest.mark.parametrize("name", ["Engrave", "layer 2 - etching", "SCORE_1", "Text", "Gravur"])
def test_a_layer_named_for_engraving_is_not_cut_and_is_said(read, said, name):
    assert_usual(read(f'{polygons(FRAME, *PIECES)}<g id="{name}"><g id="g7">{LABELS}</g></g>'))
    assert len(said) == 1 and f"a.svg: took 6 lines on layer '{name}'" in said[0]


@pytest.mark.parametrize("name", ["text12", "sketch", "cut and engrave", "number pieces"])
def test_other_names_are_cuts(read, said, name):
    assert_usual(read(f'{polygons(FRAME)}<g id="{name}">{polygons(*PIECES)}</g>'))
    assert not said


def test_a_drawing_that_is_all_on_such_a_layer_is_still_read(read):
    assert_usual(read(f'<g id="engrave">{polygons(FRAME, *PIECES)}</g>'))


@pytest.mark.parametrize(
    "body",
    [
        inked(red=polygons(FRAME, *PIECES), blue=LABELS),
        inked(blue=SCORE, red=polygons(BOARD, FRAME) + CUTS),
        inked(black=polygons(FRAME), red=polygons(*PIECES), blue=LABELS),
        inked(green=polygons(SHEET), red=polygons(FRAME) + CUTS, blue=SCORE),
        inked(black=polygons(FRAME), red=CUTS, blue=zeros((10, 10), (70, 15))),
        inked(red=polygons(FRAME, *PIECES), blue=lines([(125, 10), (135, 10)])),
    ],
)
def test_a_colour_that_the_puzzle_does_without_is_engraving(read, said, body):
    assert_usual(read(body))
    assert len(said) == 1 and "in blue, as engraving" in said[0]


def test_a_fill_is_not_the_stroke_of_the_same_colour(read, said):
    assert_usual(read(f'{polygons(FRAME, *PIECES)}<g stroke="none" fill="red">{LABELS}</g>'))
    assert "in red fill" in said[0]


@pytest.mark.parametrize(
    "body",
    [
        inked(black=polygons(FRAME), blue=ROWS, red=COLUMNS),
        inked(black=polygons(BOARD, FRAME), blue=ROWS + COLUMNS),
        inked(black=polygons(FRAME) + ROWS, red=COLUMNS),
    ],
)
def test_rows_and_columns_in_other_colours_are_cuts(read, said, body):
    assert_areas(read(body), pieces=[500] * 12)
    assert not said


def test_pieces_may_each_have_a_colour(read, said):
    a, b, c = (polygons(piece) for piece in PIECES)
    assert_usual(read(inked(black=polygons(FRAME), red=a, blue=b, green=c)))
    assert_usual(read(inked(black=polygons(SHEET), red=polygons(FRAME, *PIECES))))
    assert_usual(read(inked(black=polygons(SHEET, FRAME), red=a + b + c)))
    assert not said


def test_a_small_last_piece_in_its_own_colour_is_no_mark(read):
    notched = [(120, 10), (130, 0), *PIECES[0][1:]]
    tip = [(260, 0), (270, 0), (260, 10)]
    puzzle = read(inked(red=polygons(FRAME, notched, *PIECES[1:]), blue=polygons(tip)))
    assert_areas(puzzle, pieces=[50, 1750, 1950, 2250])


def test_islands_in_another_colour_are_no_marks(read):
    notched = [(120, 10), (130, 0), *PIECES[0][1:]]
    frame = polygons(FRAME) + inked(blue=polygons([(20, 20), (30, 20), (20, 30)]))
    puzzle = read(f'<g id="frame">{frame}</g>{polygons(notched, *PIECES[1:])}')
    assert_areas(puzzle, [5950], [1750, 1950, 2250])


def test_lettering_in_a_file_of_the_frame_or_the_pieces_alone(read):
    assert_areas(read(inked(red=polygons(*PIECES), blue=LABELS)), frame=[])
    assert_areas(read(inked(red=polygons(BOARD, FRAME), blue=zeros((9, 9), (50, 9)))), pieces=[])


def test_cut_overrides_the_colours_and_the_names(read, said):
    body = polygons(FRAME) + f'<g id="Score" stroke="#00f">{ROWS}</g>' + inked(green=COLUMNS)
    assert_areas(read(body, cut=["red", "score"]), pieces=[2000] * 3)
    assert_areas(read(body, cut=["#FF0000", "blue", "green"]), pieces=[500] * 12)
    assert len(said) == 1 and "3 lines that --cut does not name" in said[0]
    with pytest.raises(InputError, match=r"a\.svg: .*'pink'.* green, blue, red.* 'Score'"):
        read(body, cut=["pink"])


@pytest.mark.parametrize(("outer", "inner", "holes"), [(0.025, 0.5, 0), (0.5, 0.025, 3)])
def test_thick_lines_within_hairlines_of_their_colour_are_engraving(read, outer, inner, holes):
    cuts = f'<g stroke-width="{outer}">{polygons(FRAME, *PIECES)}</g>'
    pieces = read(f'{cuts}<g stroke-width="{inner}">{LABELS}</g>').pieces
    assert sum(len(piece.shape.holes) for piece in pieces) == holes
    assert sum(bool(piece.marks) for piece in pieces) == 3 - holes
