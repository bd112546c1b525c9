"""Groups as they must be after what the search is told: a person's rulings, and the picture."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress

from polypuzzle.model import SURE
from polypuzzle.search.assembly import Assembly, Pair
from polypuzzle.search.evidence.places import Places
from polypuzzle.search.evidence.rulings import CERTAIN, Rulings, Seam
from polypuzzle.search.geometry import graphs
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.overlaps import clear_of_others
from polypuzzle.search.geometry.polygons import Pose

VOUCHED = 3.0  # log odds: 20 to 1
UNMOVED = 1e-6  # what rounding leaves

Groups = list[list[Pose]]


def told_odds(instance: Instance, found: Assembly) -> dict[Pair, float]:
    """What the picture adds to the log odds of each joint. A ruling on it adds or takes all."""
    poses, odds = {pose.piece: pose for pose in found.poses}, dict.fromkeys(found.lengths, 0.0)
    if instance.puzzle.reference:
        odds = {(a, b): instance.remember(Places).evidence(poses[a], poses[b]) for a, b in odds}
    for seam in (each for each in _rulings_on(instance, found) if each.pair in odds):
        odds[seam.pair] = CERTAIN if seam.ruling.accepted else -CERTAIN
    return odds


def _rulings_on(instance: Instance, found: Assembly) -> list[Seam]:
    """Those on any joint of its groups. A search leaves a forbidden one out, though it is made."""
    if not instance.puzzle.rulings:
        return []
    joined = graphs.groups(graphs.graph_of(found.lengths))
    groups = ([pose for pose in found.poses if pose.piece in each] for each in joined)
    return [seam for group in groups for seam in instance.remember(Rulings).made(group)]


def keeps_rulings(instance: Instance, found: Assembly) -> bool:
    """Whether it has all the accepted joints, and no forbidden one."""
    made = {seam.ruling for seam in _rulings_on(instance, found)}
    return made == {ruling for ruling in instance.puzzle.rulings if ruling.accepted}


def vouched(instance: Instance, found: Assembly) -> set[Pair]:
    """The joints that stand, though glare may keep the print from going on across them."""
    return {pair for pair, odds in told_odds(instance, found).items() if odds > VOUCHED}


def ruled(instance: Instance, groups: Sequence[Sequence[Pose]]) -> Groups:
    """With each accepted joint, and without what is in its way. Of two pieces that make a
    forbidden one, the smaller is taken out."""
    rulings = instance.remember(Rulings)
    every, held = [_without_forbidden(instance, group) for group in groups], rulings.held
    for cluster in rulings.clusters:
        seams = [seam for seam in rulings.accepted if seam.one in cluster]
        home = max(every, key=lambda g: (bool(g.keys() & cluster), len(g)), default={})
        if home.keys() >= cluster.keys() and all(rulings.is_made(each, home) for each in seams):
            continue
        if not home.keys() & cluster and instance.frame:
            continue  # it has no place in the frame yet
        if not home.keys() & cluster:
            every.append(dict(cluster))
            continue
        host = max(home.keys() & cluster, key=instance.areas.__getitem__)
        motion = home[host].carry(cluster[host].inverse())
        for group in every:
            for piece in group.keys() & cluster:
                del group[piece]
        poses = [*map(motion.carry, cluster.values()), *home.values()]
        poses = _clear(instance, sorted(poses, key=lambda pose: pose.piece not in held))
        home.clear()
        home |= {pose.piece: pose for pose in poses}
    return sorted(([*group.values()] for group in every if group), key=len, reverse=True)


def _without_forbidden(instance: Instance, group: Sequence[Pose]) -> dict[int, Pose]:
    rulings, poses = instance.remember(Rulings), {pose.piece: pose for pose in group}
    for seam in rulings.made(group):
        free = {*seam.pair} - rulings.held
        if not seam.ruling.accepted and free and poses.keys() >= {*seam.pair}:
            del poses[min(free, key=instance.areas.__getitem__)]
    return poses


def in_picture(
    instance: Instance, groups: Groups, joints: Mapping[Pair, float], least: float = SURE
) -> Groups:
    """First all that has a place so probable, as one group that lies there; then the other groups.

    A piece that is in no group may have one. One that only its `joints` put somewhere must be sure
    in spite of its own places, and of the chance that the true neighbour is not on the table.
    """
    doubts = defaultdict[int, float](lambda: 1 - SURE)
    for pair, probability in joints.items():
        doubts |= {piece: min(doubts[piece], 1 - probability) for piece in pair}
    places, located, rest = instance.remember(Places), [], []
    held = instance.remember(Rulings).held
    grouped = {pose.piece for group in groups for pose in group}
    waiting = groups + [
        [Pose(n, False, 1, 0j)] for n in instance.numbers.values() if n not in grouped
    ]
    for group in waiting:
        ways = places.located(group)
        if not ways or ways[0][1] < least:
            if len(group) > 1:
                rest.append(group)
                waiting += [[pose] for pose in group if pose.piece not in held]
            continue
        for pose in ways[0][0]:
            likeness = places.likeness(pose, instance.piece_size * len(group) ** 0.5)[0]
            is_doubtful = likeness < 1 and doubts[pose.piece] > likeness * places.share * (
                1 - least
            )
            if is_doubtful and pose.piece not in held and len(group) > 1:
                waiting.append([pose])
            else:
                located.append(((pose.piece in held, likeness), pose))
    located.sort(key=lambda each: each[0], reverse=True)
    first = _clear(instance, [pose for _, pose in located])
    first = [*_without_forbidden(instance, first).values()]
    placed = {pose.piece for pose in first}
    return [first, *(group for group in rest if placed.isdisjoint(pose.piece for pose in group))]


def still_made(
    instance: Instance, joints: Mapping[Pair, float], before: Iterable[Pose], groups: Groups
) -> dict[Pair, float]:
    """The joints whose pieces lie against each other as they did before, and the accepted ones."""
    old, new = ({pose.piece: pose for pose in poses} for poses in (before, chain(*groups)))

    def is_made(one: int, two: int) -> bool:
        was, now = (each[one].inverse().carry(each[two]) for each in (old, new))
        return abs(was.centre - now.centre) + abs(was.turn - now.turn) < UNMOVED

    kept = {p: each for p, each in joints.items() if new.keys() >= {*p} and is_made(*p)}
    return kept | {seam.pair: 1.0 for seam in instance.remember(Rulings).accepted}


def _clear(instance: Instance, poses: list[Pose]) -> list[Pose]:
    """Without those that lie over an earlier one."""
    poses = instance.after_hints(poses) if instance.frame else poses
    return [*compress(poses, clear_of_others(poses, instance, 1.0, instance.loosest / 2))]
