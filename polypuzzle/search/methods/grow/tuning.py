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
    last_groups: float = 0.25  # for each piece, besides: with more, straight cuts are not tried,
    beyond_chance: float = 1.1  # and a joint must have so many times what chance always gives
    first_kept: int = 60  # joints for each piece, of the first pool, that repairs start from
    greed: float = 0.1
    sure_priority: float = 0.5  # in typical contacts: all such joints are made in one round,
    near_top: float = 0.7  # and else those with this share of the top priority
    reweighing: float = 0.5  # evidence that a joint may lose, as the groups settle
    round_nodes: int = 100

    # Pockets, in typical contacts
    pocket: float = 0.6  # the least evidence from curves
    pocket_leads: Range = (-1.0, 0.5)  # half of a margin adds to the evidence, within these
    sure_pocket: float = 2.0  # all such are filled in one round,
    near_top_pocket: float = 0.9  # and else those with this share of the best
    pocket_luck: float = 1.5  # of each piece, over that of a joint: else the same wrong ones return
    pocket_wariness: tuple[float, ...] = (-1.0, 0.0, 1.0)  # log odds, to lead chance by
    fewest_contacts: int = 12  # with fewer, so many pairs are joined to make pockets,
    seeds: int = 4
    seed_luck: float = 0.15  # which chance has a part in choosing

    # Repairs
    chance_factor: Range = (0.7, 2.0)  # the upper end is for the boldest repairs
    undo_discount: Range = (0.2, 0.7)
    poor_fit: Range = (0.2, 0.7)  # of the typical evidence for its length of contact
    doubtful_fit: float = 0.4  # likewise: an answer with such a piece must stand some repairs
    peeled_shares: tuple[float, ...] = (0.0, 0.3, 1.0)
    core_turns: float = 0.5  # the share that keep only the pieces
    core_bare: float = 0.4  # that have at most this share of their outline free,
    alone_turns: float = 0.3  # and the share of those that keep only the largest group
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
