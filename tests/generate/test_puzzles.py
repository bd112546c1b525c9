import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from polypuzzle.generate import CLASSICS, CURVED, FRAMES, STYLES, classic, generate
from polypuzzle.model import InputError, Shape
from polypuzzle.verify import verify

RING = [Shape.of(shapely.Point(0, 0).buffer(100).difference(shapely.box(-20, -30, 30, 10)))]


def placed(answer):
    return [move.polygon(answer.puzzle.shapes[move.piece]) for move in answer.placements]


def turns(shape):
    """Degrees that the outline turns at each corner."""
    edges = np.diff(np.dot(shape.polygon.exterior.coords, (1, 1j)))
    return np.angle(edges / np.roll(edges, 1), deg=True)


def assert_fills(answer):
    frame = shapely.union_all([opening.polygon for opening in answer.puzzle.frame])
    pieces = placed(answer)
    assert sum(piece.area for piece in pieces) == pytest.approx(frame.area)
    assert frame.symmetric_difference(shapely.union_all(pieces, grid_size=1e-7)).area < 1e-3
    assert verify(answer).ok


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(2, 40),
    st.sampled_from([*STYLES, *CURVED]),
    st.integers(0, 10**6),
    st.sampled_from(list(FRAMES)),
)
def test_exactly_so_many_sound_pieces_fill_the_frame(pieces, style, seed, frame):
    answer = generate(pieces, style, seed, frame=frame)
    assert len(answer.puzzle.pieces) == pieces
    assert_fills(answer)
    mean = sum(opening.polygon.area for opening in answer.puzzle.frame) / pieces
    for shape in answer.puzzle.shapes.values():
        assert shape.polygon.area > 0.099 * mean
        if style in CURVED:
            continue
        assert shapely.minimum_clearance(shape.polygon) > 0.03 * math.sqrt(mean)
        assert 6.9 < np.abs(turns(shape)).min() <= np.abs(turns(shape)).max() < 165.1


@pytest.mark.parametrize("style", [*STYLES, *CURVED])
@pytest.mark.parametrize("pieces", [3, 15])
def test_a_round_frame_with_an_island(style, pieces):
    answer = generate(pieces, style, 2, frame=RING)
    assert len(answer.puzzle.pieces) == pieces
    assert_fills(answer)


@pytest.mark.parametrize("style", [*STYLES, *CURVED])
def test_the_seed_decides_the_puzzle(style):
    assert generate(9, style, 4) == generate(9, style, 4) != generate(9, style, 5)


def test_each_style_has_its_own_kind_of_piece():
    def all_turns(style):
        return np.concatenate([turns(s) for s in generate(20, style).puzzle.shapes.values()])

    assert all_turns("cuts").min() < 0
    assert all_turns("crossing").min() > 0
    assert np.mean(all_turns("voronoi") > 0) > 0.95
    assert np.abs(all_turns("grid")) == pytest.approx(90)


def test_the_size_is_in_millimetres():
    assert generate(5, size=(120, 70)).puzzle.frame[0].polygon.bounds == (0, 0, 120, 70)
    fitted = generate(5, frame=RING, size=(120, 70)).puzzle
    assert fitted.frame[0].polygon.bounds == pytest.approx((0, 0, 70, 70))
    assert fitted.unit == "mm"


def test_pieces_lie_face_down_only_if_flips_are_allowed():
    assert any(move.flipped for move in generate(20).placements)
    answer = generate(20, flips=False)
    assert not answer.puzzle.flips
    assert not any(move.flipped for move in answer.placements)


def test_the_kerf_is_the_gap_between_neighbours():
    whole, worn = generate(10), generate(10, kerf=0.4)
    for before, after in zip(placed(whole), placed(worn), strict=True):
        assert before.contains(after)
        assert before.exterior.distance(after) == pytest.approx(0.2)
    assert verify(worn).ok


def test_noise_is_a_deviation_relative_to_the_frame():
    whole, worn = generate(60, size=(200, 200)), generate(60, size=(200, 200), noise=0.001)
    errors = shapely.get_coordinates(placed(whole)) - shapely.get_coordinates(placed(worn))
    assert errors.std() == pytest.approx(0.2, rel=0.1)
    assert verify(worn).ok


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pieces": 0}, "from 1 to"),
        ({"pieces": 5001}, "from 1 to"),
        ({"style": "wavy"}, "no style"),
        ({"frame": "oval"}, "no frame"),
        ({"frame": []}, "no opening"),
        ({"pieces": 1, "frame": "openings"}, "2 openings"),
        ({"pieces": 500, "size": (50, 50)}, "too small"),
        ({"size": (math.nan, 50)}, "each side"),
        ({"kerf": 30}, "burn"),
        ({"kerf": -1}, "kerf"),
        ({"noise": 5}, "shapeless"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_wishes_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        generate(**options)


@pytest.mark.parametrize(
    ("name", "shares"),
    [
        ("tangram", [1, 1, 2, 2, 2, 4, 4]),
        ("Lucky Puzzle", [2, 2, 2.5, 2.5, 3, 5, 7]),
        ("Sei Shonagon", [1, 2, 2, 2, 2, 3, 4]),
        ("stomachion", [3, 3, 6, 6, 6, 6, 9, 12, 12, 12, 12, 12, 21, 24]),
        ("pentominoes", [5] * 12),
    ],
)
def test_classic_sets_have_their_known_pieces(name, shares):
    answer = classic(name)
    areas = np.sort([piece.area for piece in placed(answer)])
    assert areas / areas.sum() * sum(shares) == pytest.approx(shares)
    assert_fills(answer)


def test_the_twelve_pentominoes_all_differ():
    def form(shape):
        corners = np.array(shape.outline)
        return tuple(
            np.sort(np.linalg.norm(corners[:, None] - corners, axis=2), axis=None).round(3)
        )

    shapes = classic("pentominoes").puzzle.shapes.values()
    assert len(set(map(form, shapes))) == 12
    assert sorted(len(shape.outline) for shape in shapes) == [4, 6, 6, 6, 8, 8, 8, 8, 8, 10, 10, 12]


def test_an_unknown_classic_lists_the_known_ones():
    with pytest.raises(InputError, match=", ".join(CLASSICS)):
        classic("soma")
