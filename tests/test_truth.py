from dataclasses import replace

import pytest

from polypuzzle import InputError, Piece, Placement, Puzzle, Result, Shape, generate
from polypuzzle.report.assembly import turned_over
from polypuzzle.truth import Comparison, compare, joined_pairs

SQUARE = Shape(((-1, -1), (1, -1), (1, 1), (-1, 1)))
WEDGE = Shape(((-1, -1), (1, -1), (3, 1), (-1, 1)))


def laid(*poses, edge_print=b""):
    """Each pose is an id, x, y and a turn. "W" is a wedge, and the others are squares."""
    pieces = (Piece(name, WEDGE if name == "W" else SQUARE, edge_print) for name, *_ in poses)
    placements = (Placement(name, False, turn, (x, y)) for name, x, y, turn in poses)
    return Result("partial", Puzzle((), tuple(pieces)), tuple(placements))


def test_pieces_that_meet_at_a_corner_are_no_joint():
    block = laid(("A", 0, 0, 0), ("B", 2, 0, 0), ("C", 0, 2, 0), ("D", 2, 2, 0))
    assert joined_pairs(block) == [("A", "B"), ("A", "C"), ("B", "D"), ("C", "D")]


@pytest.mark.parametrize("style", ["cuts", "grid", "jigsaw", "shards"])
def test_the_answer_is_right_wherever_it_lies_and_from_either_side(style):
    answer = generate(12, style, noise=0.001, kerf=0.2)
    turned = (
        replace(p, rotation=p.rotation + 90, translation=(7 - p.translation[1], p.translation[0]))
        for p in answer.placements[::-1]
    )
    found = compare(turned_over(replace(answer, placements=tuple(turned))), answer)
    assert (found.share, found.wrong) == (1, ()) and found.true >= 11


def test_swapped_jigsaw_pieces_make_all_their_joints_wrong():
    answer = generate(12, "jigsaw")
    first, second, *rest = answer.placements
    swapped = (
        replace(first, translation=second.translation),
        replace(second, translation=first.translation),
    )
    found = compare(replace(answer, placements=(*swapped, *rest)), answer)
    others = [pair for pair in joined_pairs(answer) if not {"1", "2"} & {*pair}]
    assert (found.true, list(found.right)) == (17, others)
    assert found.wrong and all({"1", "2"} & {*pair} for pair in found.wrong)


def test_plain_pieces_may_be_swapped_and_turned_but_printed_ones_not():
    true = ("A", 0, 0, 0), ("B", 2, 0, 0), ("W", 4, 0, 0)
    other = ("A", 2, 0, 90), ("B", 0, 0, 180), ("W", 4, 0, 0)
    pairs = ("A", "B"), ("A", "W")
    assert compare(laid(*other), laid(*true)) == Comparison(pairs, (), 2)
    assert compare(laid(*other), laid(*true, edge_print=b"rgb")) == Comparison((), pairs, 2)


def test_a_true_joint_is_made_only_once():
    answer = laid(("A", 0, 0, 0), ("B", 2, 0, 0), ("C", 9, 0, 0))
    row = laid(("A", 0, 0, 0), ("B", 2, 0, 0), ("C", 4, 0, 0))
    assert compare(row, answer) == Comparison((("A", "B"),), (("B", "C"),), 1)


def test_a_slid_piece_and_a_stranger_make_wrong_joints():
    answer = laid(("A", 0, 0, 0), ("B", 2, 0, 0))
    result = laid(("A", 0, 0, 0), ("B", -2, 1, 0), ("W", 2, 0, 0))
    assert compare(result, answer) == Comparison((), (("A", "B"), ("A", "W")), 1)
    assert compare(replace(result, placements=()), answer) == Comparison((), (), 1)


def test_another_puzzle_is_refused():
    with pytest.raises(InputError, match="piece '1' has another outline in the answer"):
        compare(generate(6, seed=1), generate(6, seed=2))
    with pytest.raises(InputError, match="none of the result's pieces"):
        compare(laid(("A", 0, 0, 0)), generate(6))


def test_a_generated_answer_lists_its_joints_as_certain():
    answer = generate(12, "jigsaw")
    assert [joint.probability for joint in answer.joints] == [1] * 17
    assert answer.groups == (tuple(answer.puzzle.shapes),)
