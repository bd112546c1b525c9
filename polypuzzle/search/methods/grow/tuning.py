"""The policy of joining and repairing. Lengths are in piece sizes, and evidence is in log odds.

A pair is a range to draw from, and a longer tuple a choice. The numbers are set by trial, on real
scans and on generated puzzles; benchmarks/curves.py measures what a change does.
"""

from dataclasses import dataclass
from typing import NamedTuple

Range = tuple[float, float]


class Stage(NamedTuple):
    """The least that a joint must have, in typical contacts."""

    priority: float
    evidence: float
    needs_curves: bool = False  # evidence from straight cuts does not count
    needs_margin: bool = True
    contacts: int = 1


POCKETS = Stage(0.1, 0.6, True, contacts=2)  # joints that close a ring


@dataclass(frozen=True)
class GrowTuning:
    # Joining
    part: int = 6000  # joints that one task fits
    stages: tuple[Stage, ...] = (
        Stage(0.3, 0.3, True),
        Stage(0.15, 0.2, True),
        Stage(0.03, 0.1, True),
        Stage(0.0, 0.0),
        Stage(0.0, -0.3, needs_margin=False),
    )
    renewal: float = 0.65  # the share of the free outline that is left, when it is searched again
    last_groups: float = 0.25  # for each piece, besides: with more, straight cuts are not tried
    first_kept: int = 60  # joints for each piece, of the first pool, that repairs start from
    greed: float = 0.1
    sure_priority: float = 0.5  # in typical contacts: all such joints are made in one round,
    near_top: float = 0.7  # and else those with this share of the top priority
    reweighing: float = 0.5  # evidence that a joint may lose, as the groups settle
    round_nodes: int = 100

    # Repairs
    chance_factor: Range = (0.7, 2.0)  # the upper end is for the boldest repairs
    undo_discount: Range = (0.2, 0.7)
    poor_fit: Range = (0.2, 0.7)  # of the typical evidence for its length of contact
    doubtful_fit: float = 0.4  # likewise: an answer with such a piece must stand some repairs
    peeled_shares: tuple[float, ...] = (0.0, 0.3, 1.0)
    spot_turns: float = 0.3
    spot_radius: Range = (1.0, 3.0)
    pocket_turns: float = 0.8  # the share that fill pockets first
    greeds: tuple[float, ...] = (0.1, 0.3, 1.0)
    lucks: tuple[float, ...] = (0.0, 0.03, 0.1)
    flip_turns: float = 0.2  # the share of repairs that may flip pieces which seem one side up
    least_regrowth: float = 0.5  # noises: a smaller change of the kerf is not worth making,
    open_share: float = 0.35  # nor one that groups call for with more of their outline free
    progress: float = 0.1  # typical contacts: a smaller rise in merit is none
    setback: float = 0.3  # typical contacts: a repair that loses less is carried on from
    patience: int = 8  # fruitless repairs before a fresh start, or the end if there is an answer,
    sure_patience: int = 24  # before the end if most pieces are sure,
    last_patience: int = 120  # and before the method gives up;
    fewest_patience: float = 0.25  # the share of these two for the fewest pieces
    share: float = 12.0  # of the work, against that of the nest when packing


GROW = GrowTuning()
