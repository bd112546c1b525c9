"""Every number of the nest's search.

None bears on whether an answer is right. benchmarks/fit_nest.py measures those of `Guidance`.
Lengths are fractions of sqrt(frame area), and work is counted in nodes, as in `search.tuning`.
"""

from dataclasses import dataclass
from typing import NamedTuple


class Guidance(NamedTuple):
    """Those of the guided local search, which the kernel takes."""

    # Moving a piece
    samples: int = 30  # poses that are tried,
    first_samples: int = 50  # or so many for a piece that has no place yet
    nearby: float = 0.35  # the share of them near where it lies,
    reach: float = 0.4  # within so many of its radii
    looks: int = 3  # for a bare spot, for each of the others
    flush: float = 0.85  # the share that lay a side against the nearest edge
    refined: int = 5  # the best samples, which are moved downhill
    refining_steps: int = 8
    least_gain: float = 0.03  # of the cost, for another step
    hope: float = 6.0  # a sample is given up if so many of its last gain would not make it best
    first_damping: float = 0.12
    easing: float = 0.5  # of the damping, after a good step

    # Moving all together
    joint_damping: float = 0.03
    conjugate_turns: int = 25
    relaxing_steps: int = 50
    fall: float = 0.1  # the share of the overlap that a step must take off, for another to follow,
    deep_fall: float = 0.015  # or this much
    promising: float = 2.5  # within so many times the least overlap since the last upset

    # Weights
    growth: float = 1.6  # of the deepest overlap's, in a round; others grow by their depth
    decay: float = 0.88  # of a pair that is apart
    choosiness: float = 2.5  # the deepest piece moves once in so many rounds, and others less often

    # Upsets
    progress: float = 0.98  # a smaller fall in overlap is none
    patience: int = 10  # rounds without progress
    forgetting: float = 1.06  # the record rises so much at each, until a worse layout takes over
    ruins: float = 0.65  # the share that lift some pieces; the rest swap two
    most_lifted: int = 4
    ruin_draws: int = 6  # contacts, of which the deepest is the place
    swap_draws: int = 2  # pairs, of which the largest is swapped


@dataclass(frozen=True)
class Policy:
    # Work
    node: int = 10_000  # the kernel's work that takes as long as a node of a walk among worn pieces
    slice_nodes: int = 1500  # one task: about a tenth of a second,
    piece_nodes: int = 4  # or so many for each piece, if that is more
    first_slices: int = 4  # a nesting's first slice is so many times shorter

    # Shares of the work, against about 12 for all that matches edges
    head_start: int = 100  # for each piece, before any matching, unless they are tight
    tight: float = 0.95  # of the frame's area: such pieces hardly fit but as they were cut
    nest_shares: tuple[float, float] = (60.0, 12.0)  # by default; if tight, or if edges match
    lattice_share: float = 20.0
    seed_priority: float = 1e6

    # Outlines with many corners
    slack_of_spare: float = 0.15  # the share of the mean gap that coarse outlines may take,
    slacks: tuple[float, float] = (0.004, 0.03)  # within these shares of a piece's size
    coarse_slices: int = 30  # then they are made
    finer: float = 3.0  # so much finer, and again whenever the work has grown as much
    finest_slack: float = 1e-6
    seed_slack: float = 3e-4  # of a piece's size, for the first slice from a seed
    seed_reach: float = 0.004  # likewise: how far apart the curves of a seed may lie,
    seed_rounds: int = 12  # and the rounds of settling that close that

    # Nestings
    bulk: float = 0.8  # an overlap costs this power of each piece's area, so large ones go first
    hopes: tuple[float, float] = (0.1, 0.8)  # the least and most share for all the pieces
    first_rounds: int = 30  # they have it all for so long, which is enough for most loose puzzles
    thinning: float = 0.7  # each pass takes pieces with this share of the last one's least blame
    first_density: float = 0.75  # of the first set, if all the pieces are too many
    first_stride: float = 0.04  # of the frame's area
    longer_stride: float = 1.5  # after a success
    shorter_stride: float = 0.5  # after a failure
    nesting_share: float = 0.5  # of the work since the last better packing, that one set may have
    draws: int = 20  # of a set
    size_spread: float = 0.3  # in the log of a piece's area, as they are sorted
    traded: int = 3  # the most placed pieces that give way to others, for more area
    most_misses: int = 20  # times in a row that no better set has the room


GUIDANCE, POLICY = Guidance(), Policy()
