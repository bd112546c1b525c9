from dataclasses import dataclass
from typing import NamedTuple


class Search(NamedTuple):
    samples: int = 40
    first_samples: int = 50
    refined: int = 4
    nearby: float = 0.35
    reach: float = 0.4
    looks: int = 3
    flush: float = 0.85
    refining_steps: int = 8
    first_damping: float = 0.1
    easing: float = 0.5
    stiffening: float = 5.0
    least_gain: float = 0.03
    hope: float = 4.0
    overshoot: float = 1.0
    joint_damping: float = 0.015
    joint_easing: float = 0.5
    joint_overshoot: float = 1.0
    relaxing_steps: int = 50
    conjugate_turns: int = 20
    fall: float = 0.1
    deep_fall: float = 0.02
    promising: float = 2.0
    heaviest: float = 1.0
    decay: float = 0.88
    more_growth: float = 1.8
    choosy: float = 2.5
    progress: float = 0.98
    patience: int = 12
    strikes: int = 1
    forgetting: float = 1.2
    swap_draws: int = 2
    ruins: float = 0.5
    ruin_draws: int = 3
    ruined: int = 3
    bulk: float = 0.8


@dataclass(frozen=True)
class Policy:
    # Work
    node: int = 10_000  # the kernel's work that takes as long as a node of a walk among worn pieces
    slice_nodes: int = 1500  # one task: about a tenth of a second,
    piece_nodes: int = 4  # or so many for each piece, if that is more
    first_slices: int = 4  # a trial's first slice is so many times shorter

    # Shares of the work, against about 12 for all that matches edges
    most_growth: float = 0.012  # pieces that need a wider kerf to fill the frame are not matched
    tight: float = (
        0.95  # pieces with this share of the frame's area hardly fit but as they were cut
    )
    nest_shares: tuple[float, float] = (60.0, 12.0)  # by default; if tight, or if edges match
    lattice_share: float = 20.0
    seed_priority: float = 1e6
    seed_share: float = 0.7  # of the pieces, that a match must place to be a seed
    seeds: int = 3  # the most that wait

    # Patience, in work without a better packing
    small_look: int = 2000  # doubled for each piece that is placed,
    most_doublings: int = 14  # up to about half an hour
    last_look: int = 10_000  # for a way without overlaps, once measured pieces fill the frame

    # Outlines with many corners
    slack_of_spare: float = 0.15  # the share of the mean gap that coarse outlines may take,
    slacks: tuple[float, float] = (0.004, 0.03)  # within these shares of a piece's size
    coarse_slices: int = 30  # then they are made
    finer: float = 3.0  # so much finer, and again whenever the work has grown as much
    finest_slack: float = 1e-6

    # Trials
    hopes: tuple[float, float] = (0.1, 0.8)  # the least and most share for all the pieces
    most_trials: int = 64  # on all the pieces, that wait for a worker
    thinning: float = 0.7  # each pass takes pieces with this share of the last one's least blame
    first_density: float = 0.75  # of the first set, if all the pieces are too many
    first_stride: float = 0.04  # of the frame's area
    longer_stride: float = 1.5  # after a success
    shorter_stride: float = 0.5  # after a failure
    trial_share: float = 0.5  # of the work since the last better packing, that one set may have
    draws: int = 20  # of a set
    size_spread: float = 0.3  # in the log of a piece's area, as they are sorted
    traded: int = 3  # the most placed pieces that give way to others, for more area
    most_misses: int = 20  # times in a row that no better set has the room


SEARCH, POLICY = Search(), Policy()
