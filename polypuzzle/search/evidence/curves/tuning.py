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
    few: int = 8  # groups: the outline is then searched after every change
    pocket_probes: tuple[Probe, ...] = (
        Probe("bends", 1.0),
        Probe("bends", 0.5),
        Probe("corners", 0.5),
    )
    pocket_hits: float = 20.0  # for each of them, and each unit of the free outline round pockets
    close_pocket_probes: tuple[Probe, ...] = (Probe("anywhere", 1.0), Probe("bends", 0.7))
    close_pocket_hits: float = 100.0
    little_outline: float = 1200.0  # with less free, the close probes are cheap enough
    hits: float = 9.0  # for each probe and unit of free outline,
    least_hits: int = 1500  # and besides
    clear: float = 0.6  # if the best pairs lead by this share, the first two probes do at first,
    clear_hits: float = 3.0  # with so many hits,
    cornered: float = 3.0  # or the second alone, if pieces have so many corners each
    hopeless: float = -4.0  # no other contacts would make up for a joint's own being this bad

    # Calibration
    calibration_pieces: int = 100  # whose windows are looked up among those of all
    calibration_probes: tuple[int, int] = (3, 2)  # so many of the first; with much outline, fewer
    calibration_hits: int = 40  # for each of them, and each probe
    calibration_kept: int = 10  # joints for each, which are fitted again in each round
    calibration_rounds: int = 3
    first_noise: float = 0.01
    finest_noise: float = 0.0015  # what the spacing of the points leaves
    part_noise: float = 0.005  # the least beside an assembled part, whose pieces have some play
    fewest_loose: int = 3  # with fewer pieces beside it, that is also the most
    noise_factor: float = 1.3  # the surest pairs fit better than the rest,
    noise_factors: Range = (1.0, 2.2)  # by a factor that later starts vary
    worn_density: float = 7.5  # fragments are worn if a unit of their best contacts shows less.
    unclear: float = 0.2  # If those then lead their rivals by less than this share,
    wear_factor: float = 1.0  # the factor is so much more,
    wear: float = 1.3  # and they have lost at least so many noises all round
    slip: Range = (0.005, 2.0)  # the least, and so many noises more
    play: Range = (0.012, 1.5)  # likewise
    growths: Range = (-0.01, 0.03)  # of an outline, that a shadow or a kerf may call for
    flipped_share: float = 0.25  # of the surest pairs, for pieces to be taken to lie both ways up
    least_typical: float = 4.0
    rival_quantile: float = 0.95  # of the rivals of all winning joints
    # What chance seldom gives is that, and this much more, and this over the number of rivals,
    beyond_rivals: Range = (1.0, 20.0)
    fewest_rivals: int = 6  # or over so many
    ways: float = 40.0  # in which a piece can be laid against a place
    least_chance: float = 6.0

    # Merit
    short_contact: float = 0.2  # one that is shorter does not count as a contact of its own
    least_misfit: float = 2.0  # taken as usual, though the best of exact contacts have far less
    # Chance seldom closes rings of pieces, so their seams are charged less: warily in a result,
    ring_discount: float = 0.1
    merit_discount: float = 0.5  # and boldly to steer the repairs,
    worn_discount: float = 1.0  # or where the pieces are worn fragments
    exposed: float = 0.4  # a piece with so much curved outline free lacks a neighbour
    unsure_weight: float = 0.2  # of the evidence outside the sure blocks, in an assembly's merit
    flip_doubt: float = 0.5  # typical contacts, against a flipped one if pieces seem one side up
    flip_cost: float = 0.1  # typical contacts, for each piece that lies the other way up


CURVES = CurveTuning()
