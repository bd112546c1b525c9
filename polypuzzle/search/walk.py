"""One walk of the search tree: its plan, its memory, and running it under a meter."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from backtrack import Meter
from polypuzzle.search.board import Board
from polypuzzle.search.kernel import records
from polypuzzle.search.kernel.records import Scratch, Tree
from polypuzzle.search.kernel.tree import EXHAUSTED, FOUND, PAUSED, advance
from polypuzzle.search.styles import ANY, Style

SLICE_SECONDS = 0.01  # between looks at the limits and at Ctrl-C
WALL_BYTES = 300e6  # the most memory for one walk's walls, beyond what one descent needs
MOST_MOVES = 1_500_000
SHORTEST_WALL = 0.8  # reaches: a shorter remnant is noise
ALL = 1 << 30


@dataclass(frozen=True)
class Plan:
    """How to walk. The defaults are the greedy matcher."""

    style: Style = ANY
    strict: bool = False  # the frame must be filled, so a corner that nothing fits ends a branch
    width: int = 1  # states kept at each depth
    nodes: int = ALL  # the most to make, besides those given
    retreat: bool = False  # whether to backtrack from a dead end
    forget: bool = True  # whether to drop a state that has been met before
    breadth: int = 16  # moves tried in full at an anchor
    anchors: int = 1  # corners to branch on, since noise can hide a move at one; 0 for every edge
    contrast: float = 1.0  # how far evidence counts in choosing the corner; at 0, only the count
    snug: float = 0.0  # evidence for each piece-size of contact
    gloom: float = 0.3  # the weight of corners that nothing fits well
    doom: float = 0.0  # and the evidence against each corner that nothing fits at all
    margin: float = 25.0  # how far merit may fall below the best, unless strict
    bulk: float = 0.0  # the favour for large pieces, which are hardest to fit in late
    jitter: float = 0.0  # the size of the random changes to the order
    seed: int = 0
    widest: float = math.pi  # the widest corner to branch on
    hull_area: float = 0.0  # if set, there is no frame, and the pieces must make a convex shape


class Walk:
    """A search from the state that the moves in `given` lead to."""

    def __init__(self, board: Board, plan: Plan, given: np.ndarray) -> None:
        self.board, self.plan = board, plan
        self.outcome = PAUSED
        tables, fit = board.tables, board.fit
        breadth = min(plan.breadth, len(tables.angles))
        ends = [2 * sum(map(len, outline)) for outline in board.outlines.values()]
        most_ends = 3 * (len(board.walls) + sum(ends)) + 16  # a touching corner splits a wall
        corners = most_ends if plan.hull_area else plan.anchors or max(ends)
        brood = len(given) + corners * breadth  # the most moves that one state can have
        self.rules = np.zeros(1, records.RULES)
        values = vars(plan) | {
            "noise": fit.noise,
            "reach": fit.reach,
            "noisy": fit.noisy,
            "shortest": SHORTEST_WALL * fit.reach,
            "sharpest": tables.angles[0],
            "room": brood,
            "area_unit": board.area_unit,
            **plan.style._asdict(),
            "contact": (plan.style.contact + plan.snug) / board.piece_size,
        }
        for name in records.RULES.names or ():
            self.rules[name] = values[name]

        self.scratch = Scratch(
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
            ratings=np.zeros(1 if plan.strict else min(512 * plan.width, 1 << 17), records.RATING),
        )

        states = min((board.pieces + 1) * plan.width, plan.nodes + len(given)) + 2
        depths = board.pieces + 3
        room = WALL_BYTES / records.WALL_END.itemsize + depths * most_ends**0.5 * 8
        random = np.random.default_rng(plan.seed)
        sizes = np.sqrt(tables.kinds["area"]) / board.piece_size
        self.tree = tree = Tree(
            cursor=np.zeros(1, records.CURSOR),
            levels=np.zeros(depths, records.LEVEL),
            states=np.zeros(states, records.STATE),
            stocks=np.empty((states, len(tables.kinds)), np.int16),
            trail=np.empty(states, records.MOVE),
            walls=np.empty(int(min(states * most_ends, room)) + most_ends, records.WALL_END),
            moves=np.empty(min(4 * states * breadth, MOST_MOVES) + 2 * brood + 1, records.MOVE),
            given=given.copy(),
            best=np.empty(depths, records.MOVE),
            seen=np.zeros(min(states * 64, 1 << 21) + 1, np.uint64),
            favour=plan.bulk * sizes + plan.jitter * random.standard_normal(len(sizes)),
        )
        # The root is a state like any other, made by a move that does nothing.
        tree.walls[: len(board.walls)] = board.walls
        tree.states[0]["stop"], tree.states[0]["poses"] = len(board.walls), 1
        tree.stocks[0] = tables.kinds["count"]
        tree.moves[0] = np.zeros(1, records.MOVE)[0]
        tree.moves[0]["depth"] = -1
        tree.levels[0]["moves"] = tree.levels[1]["first_move"] = 1
        tree.cursor["best_merit"] = -math.inf

    def solutions(self, meter: Meter, cancelled: Callable[[], bool]) -> Iterator[np.ndarray]:
        """Walk on, yielding the moves of each full arrangement, until done or out of limits."""
        tables, tree = self.board.tables, self.tree
        cursor, burst, left = tree.cursor[0], 4, self.plan.nodes + len(tree.given)
        while self.outcome in (PAUSED, FOUND) and left and meter.add(0) and not cancelled():
            cursor["nodes"] = cursor["pruned"] = 0
            start = time.perf_counter()
            self.outcome = advance(tables, tree, self.rules, self.scratch, min(burst, left))
            seconds = time.perf_counter() - start + 1e-6
            burst = int(min(4 * burst, cursor["nodes"] * SLICE_SECONDS / seconds)) + 2
            left -= int(cursor["nodes"])
            meter.record(cursor["nodes"], cursor["pruned"], self.outcome == FOUND)
            if self.outcome == FOUND:
                yield self.best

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
