"""One walk of the search tree: its plan, its memory, and running it under a meter."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from backtrack import Meter
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.kernel import records
from polypuzzle.search.methods.walk.kernel import tree as kernel
from polypuzzle.search.methods.walk.kernel.records import Scratch, Tree
from polypuzzle.search.methods.walk.kernel.tree import EXHAUSTED, FOUND, PAUSED, STUCK, advance
from polypuzzle.search.methods.walk.weights import ANY, Weights

SLICE_SECONDS = 0.01  # between looks at the limits and at Ctrl-C
# The most memory for one walk, and more for each piece: a descent keeps a rim for every depth.
MOST_BYTES, MOST_BYTES_A_PIECE = 400e6, 200e3
SHORTEST_WALL = 0.8  # reaches: a shorter remnant is noise
FIRST_ROOM = 1 << 12  # rows of an array of the tree, which grows when it is full
MOST_GROWTH, LEAST_GROWTH = 4.0, 1.25  # at a time; less would soon be full again
# Slots of the two hash tables: for each state of a walk's width, or of all of it, and at most.
RATINGS, SEEN = (512, 1 << 17), (64, 1 << 21)
ALL = 1 << 30
# The arrays that need more room when the kernel says so.
GROWING = {
    kernel.FULL_STATES: ("states", "stocks", "trail", "levels", "best"),
    kernel.FULL_WALLS: ("walls",),
    kernel.FULL_MOVES: ("moves",),
    kernel.FULL_SCRATCH: ("near", "contacts", "cuts", "renumber"),
}


@dataclass(frozen=True)
class Plan:
    """How to walk. The defaults are the greedy matcher."""

    weights: Weights = ANY
    strict: bool = False  # the frame must be filled, so a corner that nothing fits ends a branch
    width: int = 1  # states kept at each depth
    nodes: int = ALL  # the most to make, besides those given
    retreat: bool = False  # whether to backtrack from a dead end
    skip_repeats: bool = True  # drop any state that was met before, or else only a fruitless one
    breadth: int = 16  # moves tried in full at an anchor
    anchors: int = 1  # corners to branch on, since noise can hide a move at one; 0 for every edge
    contrast: float = 1.0  # how far evidence counts in choosing the corner; at 0, only the count
    contact_bonus: float = 0.0  # evidence for each piece-size of contact
    weak_corner_penalty: float = 0.3  # the weight of corners that nothing fits well
    dead_corner_penalty: float = 0.0  # the evidence against a corner that nothing fits at all
    margin: float = 25.0  # how far merit may fall below the best, unless strict
    size_bonus: float = 0.0  # the bonus for large pieces, which are hardest to fit in late
    jitter: float = 0.0  # the size of the random changes to the order
    seed: int = 0
    widest: float = math.pi  # the widest corner to branch on
    hull_area: float = 0.0  # if set, there is no frame, and the pieces must make a convex shape
    # A kind of piece that turns only so far each way, and perhaps never over. See `held_still`.
    held: int = -1
    swing: float = math.pi
    held_face_up: bool = False
    deadline: int = ALL  # the most moves, past those given, before the longest piece is placed
    by_slopes: bool = False  # take the corners to lie on a grid, if the board has `slopes`


class TreeWalk:
    """A search from the state that the moves in `given` lead to.

    Another thread may end it at once, even within a node, by setting the flag in `halted`. Walks
    of one tree may share the table of the states that they have `seen`.
    """

    def __init__(
        self,
        board: WalkBoard,
        plan: Plan,
        given: np.ndarray,
        halted: np.ndarray | None = None,
        seen: np.ndarray | None = None,
    ) -> None:
        self.board, self.plan = board, plan
        self.outcome = PAUSED
        self.rules = _rules(board, plan, len(given))
        self.scratch = _scratch(board, plan, np.zeros(1, bool) if halted is None else halted)
        self.tree = _planted(board, plan, given, seen)

    def solutions(self, meter: Meter) -> Iterator[np.ndarray]:
        """Walk on, yielding the moves of each full arrangement, until done or out of limits."""
        cursor, burst, left = self.tree.cursor[0], 16, self.plan.nodes + len(self.tree.given)
        while self.outcome in (PAUSED, FOUND) and left > 0 and meter.add(0):
            cursor["nodes"] = cursor["pruned"] = 0
            start, nodes = time.perf_counter(), min(burst, left)
            self.outcome = advance(self.board.tables, self.tree, self.rules, self.scratch, nodes)
            seconds = time.perf_counter() - start + 1e-6
            burst = int(min(8 * burst, cursor["nodes"] * SLICE_SECONDS / seconds)) + 2
            left -= int(cursor["nodes"])
            meter.record(cursor["nodes"], cursor["pruned"], self.outcome == FOUND)
            if self.scratch.halted[0]:
                self._give_up()
            elif self.outcome in GROWING:
                self._grow(GROWING[self.outcome])
            elif self.outcome == FOUND:
                yield self.best

    def _give_up(self) -> None:
        self.outcome, self.tree.cursor["truncated"] = STUCK, True

    def _grow(self, names: tuple[str, ...]) -> None:
        """Give some arrays more room, and go on; or end the walk, if memory allows no more."""
        arrays = self.tree._asdict() | self.scratch._asdict()
        spare = MOST_BYTES + MOST_BYTES_A_PIECE * self.board.pieces
        spare -= sum(array.nbytes for array in arrays.values())
        factor = min(MOST_GROWTH, 1 + spare / sum(arrays[name].nbytes for name in names))
        if factor < LEAST_GROWTH:
            return self._give_up()
        for name in names:
            old = arrays[name]
            arrays[name] = np.zeros((math.ceil(factor * len(old)), *old.shape[1:]), old.dtype)
            arrays[name].view(np.uint8)[: old.view(np.uint8).shape[0]] = old.view(np.uint8)
        self.tree = Tree(*map(arrays.get, Tree._fields))  # type: ignore[arg-type]
        self.scratch = Scratch(*map(arrays.get, Scratch._fields))  # type: ignore[arg-type]
        self.outcome = PAUSED

    @property
    def best(self) -> np.ndarray:
        """The moves of the last full arrangement, or else of the one with the most merit."""
        return self.tree.best[: self.tree.cursor[0]["best_depth"]].copy()

    @property
    def children(self) -> tuple[np.ndarray, np.ndarray]:
        """The moves that wait one depth down, after the moves that made their parents."""
        level = self.tree.levels[self.tree.cursor[0]["depth"] + 1]
        moves = self.tree.moves[level["first_move"] :][: level["moves"]]
        return self.tree.trail[moves["parent"]], moves

    @property
    def rest(self) -> list[np.ndarray]:
        """What is left of a depth-first walk that was cut short: given moves for further walks."""
        tree, subtrees = self.tree, []
        if self.outcome == EXHAUSTED:
            return []
        for depth, level in enumerate(tree.levels[: tree.cursor[0]["depth"] + 2]):
            if level["moves"]:
                waiting = tree.moves[level["first_move"] :][: level["moves"]]
                later = tree.given[tree.given["depth"] >= depth]
                path = tree.trail[1:depth]
                subtrees.append(np.concatenate([path, waiting[waiting["depth"] >= 0], later]))
        return [moves.astype(records.MOVE) for moves in subtrees]

    @property
    def truncated(self) -> bool:
        """Whether some move was passed over, so that an exhausted tree proves nothing."""
        return bool(self.tree.cursor[0]["truncated"])


def _breadth(board: WalkBoard, plan: Plan) -> int:
    return min(plan.breadth, len(board.tables.angles))


def _most_ends(board: WalkBoard) -> int:
    """Of the walls of one state."""
    return len(board.walls) + len(board.tables.ends)


def _rules(board: WalkBoard, plan: Plan, given: int) -> np.ndarray:
    model, faces, rules = board.model, board.tables.faces, np.zeros(1, records.RULES)
    values = vars(plan) | {
        "noise": model.noise,
        "reach": model.reach,
        "noisy": model.noisy,
        "shortest": SHORTEST_WALL * model.reach,
        "sharpest": board.tables.angles[0],
        "deadline": given + plan.deadline,
        "longest": faces["kind"][faces["radius"].argmax()],
        "by_slopes": plan.by_slopes and board.slopes > 0,
        "breadth": _breadth(board, plan),
        "area_unit": board.area_unit,
        **plan.weights._asdict(),
        "contact": (plan.weights.contact + plan.contact_bonus) / board.piece_size,
    }
    for name in records.RULES.names or ():
        rules[name] = values[name]
    return rules


def _scratch(board: WalkBoard, plan: Plan, halted: np.ndarray) -> Scratch:
    tables, breadth, most_ends = board.tables, _breadth(board, plan), _most_ends(board)
    ratings = 1 if plan.strict else min(RATINGS[0] * plan.width, RATINGS[1])
    return Scratch(
        near=np.empty(most_ends, np.int32),
        contacts=np.empty(most_ends, records.CONTACT),
        marks=np.empty(len(tables.ends), records.MARK),
        normal=np.empty((3, 4)),
        picks=np.empty(breadth, records.PICK),
        found=np.empty(breadth + 1, records.MOVE),
        cuts=np.empty(most_ends, records.CUT),
        rim=np.empty(len(tables.ends), records.WALL_END),
        renumber=np.empty(most_ends, np.int32),
        sums=np.empty(board.area_units // 64 + 2, np.uint64),
        by_slope=np.empty((3, board.slopes if plan.by_slopes else 0)),
        halted=halted,
        ratings=np.zeros(ratings, records.RATING),
    )


def _planted(board: WalkBoard, plan: Plan, given: np.ndarray, seen: np.ndarray | None) -> Tree:
    """A tree with only its root: a state like any other, made by a move that does nothing."""
    tables, random = board.tables, np.random.default_rng(plan.seed)
    states = min((board.pieces + 1) * plan.width, plan.nodes + len(given)) + 2
    rows = max(min(states, FIRST_ROOM), board.pieces + len(given) + 3)
    sizes = np.zeros(len(tables.kinds))  # by length: a long piece is as hard as a wide one
    sizes[tables.faces["kind"]] = tables.faces["radius"] / board.piece_size
    tree = Tree(
        cursor=np.zeros(1, records.CURSOR),
        levels=np.zeros(board.pieces + 4, records.LEVEL),
        states=np.zeros(rows, records.STATE),
        stocks=np.empty((rows, len(tables.kinds)), np.int16),
        trail=np.empty(rows, records.MOVE),
        walls=np.empty(FIRST_ROOM + 2 * _most_ends(board), records.WALL_END),
        moves=np.empty(FIRST_ROOM, records.MOVE),
        given=given.copy(),
        best=np.empty(board.pieces + 4, records.MOVE),
        seen=np.zeros(min(SEEN[0] * states, SEEN[1]) + 1, np.uint64) if seen is None else seen,
        bias=plan.size_bonus * sizes + plan.jitter * random.standard_normal(len(sizes)),
    )
    tree.walls[: len(board.walls)] = board.walls
    tree.states[0]["stop"], tree.states[0]["poses"] = len(board.walls), 1
    tree.stocks[0] = tables.kinds["count"]
    tree.moves[0] = np.zeros(1, records.MOVE)[0]
    tree.moves[0]["depth"] = -1
    tree.levels[0]["moves"] = tree.levels[1]["first_move"] = 1
    tree.cursor["best_merit"], tree.cursor["truncated"] = -math.inf, plan.by_slopes
    return tree
