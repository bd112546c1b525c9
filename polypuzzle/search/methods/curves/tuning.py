"""The policy of matching curves. Lengths are in piece sizes, and evidence is in log odds.

A pair is a range to draw from, and a longer tuple a choice. The numbers are set by trial, on real
scans and on generated puzzles; benchmarks/curves.py measures what a change does.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Range = tuple[float, float]


class Probe(NamedTuple):
    """Windows of one length: centred on bends, ending at corners, or anywhere."""

    anchors: Literal["bends", "corners", "anywhere"]
    length: float


class Stage(NamedTuple):
    """The least that a joint must have, in typical contacts."""

    priority: float
    evidence: float
    needs_curves: bool = False  # evidence from straight cuts does not count
    needs_margin: bool = True
    contacts: int = 1


POCKETS = Stage(0.1, 0.6, True, contacts=2)  # joints that close a ring


@dataclass(frozen=True)
class CurveTuning:
    # Pairing
    probes: tuple[Probe, ...] = (
        Probe("bends", 1.0),
        Probe("corners", 1.0),
        Probe("bends", 0.5),
        Probe("corners", 0.5),
    )
    close_probes: tuple[Probe, ...] = (
        Probe("corners", 0.3),
        Probe("anywhere", 0.8),
        Probe("anywhere", 0.4),
    )
    crumb_probes: tuple[Probe, ...] = (Probe("anywhere", 0.15),)  # once few groups are left
    pocket_probes: tuple[Probe, ...] = (
        Probe("bends", 1.0),
        Probe("bends", 0.5),
        Probe("corners", 0.5),
    )
    pocket_hits: float = 20.0  # for each of them, and each unit of the free outline round pockets
    little_outline: float = 1200.0  # with less free, the close probes are cheap enough
    hits: float = 9.0  # for each probe and unit of free outline,
    least_hits: int = 1500  # and besides
    clear: float = 0.6  # if the best pairs lead by this share, the first two probes do at first,
    clear_hits: float = 5.0  # with so many hits
    part: int = 6000  # joints that one task fits
    hopeless: float = -4.0  # no other contacts would make up for a joint's own being this bad

    # Calibration
    calibration_pieces: int = 150  # whose windows are looked up among those of all
    calibration_probes: tuple[Probe, ...] = probes[:3]
    calibration_hits: int = 40  # for each of them, and each probe
    calibration_kept: int = 10  # joints for each, which are fitted again in each round
    calibration_rounds: int = 3
    first_noise: float = 0.01
    first_seam: float = 10.0  # of 255
    finest_noise: float = 0.0015  # what the spacing of the points leaves
    noise_factor: float = 1.3  # the surest pairs fit better than the rest,
    noise_factors: Range = (1.0, 2.2)  # by a factor that later starts vary
    slip: Range = (0.005, 2.0)  # the least, and so many noises more
    play: Range = (0.012, 1.5)  # likewise
    growths: Range = (-0.01, 0.03)  # of an outline, that a shadow or a kerf may call for
    flipped_share: float = 0.25  # of the surest pairs, for pieces to be taken to lie both ways up
    least_typical: float = 4.0
    rival_quantile: float = 0.95  # of the rivals of all winning joints
    # What chance seldom gives is that, and this much more, and this over the number of rivals,
    beyond_rivals: Range = (1.0, 20.0)
    fewest_rivals: int = 6  # or over so many
    least_chance: float = 6.0

    # Joining
    stages: tuple[Stage, ...] = (
        Stage(0.3, 0.3, True),
        Stage(0.15, 0.2, True),
        Stage(0.03, 0.1, True),
        Stage(0.0, 0.0),
        Stage(0.0, -0.3, needs_margin=False),
    )
    renewal: float = 0.65  # the share of the free outline that is left, when it is searched again
    few: int = 8  # groups: it is then searched after every change
    last_groups: float = 0.25  # for each piece, besides: with more, straight cuts are not tried
    first_kept: int = 60  # joints for each piece, of the first pool, that repairs start from
    greed: float = 0.1
    sure_priority: float = 0.5  # in typical contacts: all such joints are made in one round,
    near_top: float = 0.7  # and else those with this share of the top priority
    reweighing: float = 0.5  # evidence that a joint may lose, as the groups settle
    round_nodes: int = 100

    # Sure joints
    short_contact: float = 0.2  # one that is shorter does not count as a contact of its own
    most_misfit: Range = (1.8, 0.75)  # times the usual: for a seam's length, and for its root
    least_misfit: float = 2.0  # taken as usual, though the best of exact contacts have far less
    # Chance seldom closes rings of pieces, so their seams are charged less: warily in a result,
    ring_discount: float = 0.1
    merit_discount: float = 0.5  # and boldly to steer the repairs
    chance_if_shown: float = 1.15  # times chance, for a part: a wrong joint is worse than none
    chance_if_whole: float = 0.5  # and once all pieces make one shape, which has
    compact: float = 1.4  # times the rim of a square block of pieces at most,
    rings: float = 0.33  # and so many rings of pieces for each joint;
    nearly_all: float = 0.8  # or once this share of them do
    snug: Range = (0.45, 0.34)  # the share of an outline, in one contact and in more
    most_bare: float = 0.15  # of a frame that holds all pieces, for them to be worth a check
    unsure_weight: float = 0.2  # of the evidence outside the sure blocks, in an assembly's merit
    flip_doubt: float = 0.5  # typical contacts, against a flipped one if pieces seem one side up
    flip_cost: float = 0.1  # typical contacts, for each piece that lies the other way up

    # Repairs
    chance_factor: Range = (0.7, 2.0)  # the upper end is for the boldest repairs
    undo_discount: Range = (0.2, 0.7)
    poor_fit: Range = (0.2, 0.7)  # of the typical evidence for its length of contact
    doubtful_fit: float = 0.4  # likewise: an answer with such a piece must stand some repairs
    exposed: float = 0.4  # a piece with so much curved outline free may be wrong, and block others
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
    first_patience: int = 20  # before the other methods have their turn,
    sure_patience: int = 24  # before the end if most pieces are sure,
    last_patience: int = 120  # and before the method gives up;
    fewest_patience: float = 0.25  # the share of these two for the fewest pieces
    late_nodes: int = 50  # for each piece: an opening that goes after those of the other methods
    share: float = 12.0  # of the work, against 1 for the beam


CURVES = CurveTuning()
