"""Of the arrangements that are as good as each other, the one that turns fewest pieces over."""

from collections.abc import Sequence

from polypuzzle.search.geometry.congruence import LIKENESS, Kind, kinds_of, symmetries
from polypuzzle.search.geometry.error_model import ROUNDING
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.verdict.accounts import CornerAccount


def with_fewer_flips(account: CornerAccount, poses: Sequence[Pose]) -> list[Pose]:
    """Turn symmetric pieces back, swap mirror twins, and mirror the whole. The order stays."""
    instance = account.standard.instance
    if not _flips(poses):
        return list(poses)
    noise = min(account.found.model.noise, max(account.error, ROUNDING))
    kinds, hinted = instance.remember(kinds_of, noise), {hint.piece for hint in instance.hints}
    options = [poses]
    if not hinted:
        mirrors = (each for each in symmetries(instance, LIKENESS * noise) if each.flipped)
        if mirror := next(mirrors, None) if instance.frame else Pose(0, True, 1, 0j):
            mirror = mirror._replace(centre=mirror.centre * account.frame_scale)
            options.append([mirror.carry(pose) for pose in poses])
    return min([list(poses), *(_reassigned(kinds, each, hinted) for each in options)], key=_flips)


def _flips(poses: Sequence[Pose]) -> int:
    return sum(pose.flipped for pose in poses)


def _reassigned(kinds: Sequence[Kind], poses: Sequence[Pose], hinted: set[int]) -> list[Pose]:
    """Give the places of each kind to the pieces that lie the right side up for them."""
    by_piece = {pose.piece: pose for pose in poses}
    for kind in kinds:
        members = [each for each in kind.members if each.piece in by_piece]
        members = [each for each in members if each.piece not in hinted]
        if not any(by_piece[each.piece].flipped for each in members):
            continue
        places = [by_piece[each.piece].carry(each.inverse()) for each in members]
        places.sort(key=lambda place: place.flipped)
        members.sort(key=lambda member: member.flipped)
        for place, member in zip(places, members, strict=True):
            turned = (
                place.carry(kind.mirror)
                if kind.mirror and place.flipped != member.flipped
                else place
            )
            by_piece[place.piece] = turned.carry(member)
    return list(by_piece.values())
