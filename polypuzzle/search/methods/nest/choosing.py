"""Which pieces to try, when all may not fit: a set that is a stride better than the best."""

from random import Random

import numpy as np

from polypuzzle.search.methods.nest.tuning import POLICY
from polypuzzle.search.pack_goal import Pack, Packing


def choose(goal: Pack, best: Packing, stride: float, random: Random) -> set[int] | None:
    """Loose pieces that the frame has the area for, and that would be worth more than `best`.

    `stride` is the share of the frame's area that they should add. None if no set was found.
    """
    placed = [pose.piece for pose in best.poses if pose.piece not in goal.hinted]
    draw = _more_area if goal.most == "area" else _more_pieces
    drawn = (draw(goal, placed, stride, random) for _ in range(POLICY.draws))
    better = [
        pieces
        for pieces in drawn
        if goal.betters(goal.worth(pieces), goal.worth(placed))
        and goal.needs[pieces].sum() <= goal.free_room
    ]
    if goal.most == "area":
        wanted = goal.worth(placed) + stride
        better.sort(key=lambda pieces: abs(goal.worth(pieces) - wanted))
    elif not better and goal.needs[goal.candidates[: len(placed) + 1]].sum() <= goal.free_room:
        better = [goal.candidates[: len(placed) + 1]]
    return set(better[0]) if better else None


def _by_size(goal: Pack, pieces: list[int], spread: float, random: Random) -> list[int]:
    """The smallest first, roughly: area does not say how awkward a piece is."""
    return sorted(pieces, key=lambda piece: goal.needs[piece] * random.lognormvariate(0, spread))


def _more_pieces(goal: Pack, placed: list[int], stride: float, random: Random) -> list[int]:
    """The smallest ones."""
    pieces = _by_size(goal, goal.candidates, POLICY.size_spread * random.random() ** 2, random)
    needs = goal.needs[pieces].cumsum()
    taken = needs[len(placed) - 1] if placed else 0.0
    count = np.searchsorted(needs, min(taken + stride, goal.free_room), "right")
    return pieces[: max(int(count), len(placed) + 1)]


def _more_area(goal: Pack, placed: list[int], stride: float, random: Random) -> list[int]:
    """Those placed but for a few, and in their stead the largest others that make up the stride."""
    kept = random.sample(placed, len(placed) - random.randint(0, min(POLICY.traded, len(placed))))
    others = _by_size(goal, sorted({*goal.candidates} - {*placed}), 2 * POLICY.size_spread, random)
    short = goal.worth(placed) - goal.worth(kept)
    passed_over = []
    for piece in reversed(others):
        if goal.worths[piece] <= short + stride:
            kept.append(piece)
            short -= goal.worths[piece]
        else:
            passed_over.append(piece)
    return kept if goal.betters(goal.worth(kept), goal.worth(placed)) else kept + passed_over[-1:]
