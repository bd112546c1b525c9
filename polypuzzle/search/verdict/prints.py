"""What the print says of an assembly: where it plainly disagrees, and whether it leaves a rival."""

from collections.abc import Sequence, Set
from itertools import combinations_with_replacement, product

import numpy as np

from polypuzzle.search.assembly import Assembly, Pair, Seam, seams_of
from polypuzzle.search.blocks import merges
from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.evidence.sides import SideAssembly
from polypuzzle.search.geometry.congruence import sort_into_kinds, turns
from polypuzzle.search.geometry.error_model import Corrected
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.outlines import main_corners
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.geometry.settling import settle
from polypuzzle.search.verdict.told import vouched

# The log odds against a seam that clashes: at least, and for each piece size of it, since glare or
# a shadow leaves more of a likeness. The second is halved where a usual seam has the third for it.
PLAINLY, ALL_ALONG, CLEAR = 7.0, 6.0, 8.0
LEAD = 4.6  # log odds over every rival: 99 to 1
ALIKE = 0.08  # of a piece's size: corners that are so near would pass for each other
MOST_UNSURE = 10  # pieces: more have too many ways to lie for any to be ruled out,
UNSURE_SIDES = 0.5  # or this share of a jigsaw, whose ways are soon tried


def clashes(instance: Instance, found: Assembly) -> set[Pair]:
    """The joints round a piece or a block whose print, all in all, does not go on across them."""
    if not instance.is_printed:
        return set()
    joints = {pair: seam for pair, seam in found.joints.items() if pair[1] < len(instance.pieces)}
    joints = (
        {pair: joints[pair] for pair in sorted(joints.keys() - vouched(instance, found))}
        if instance.is_told
        else joints
    )

    usual = np.quantile([0.0, *(seam.print / seam.length for seam in joints.values())], 0.6)
    if instance.is_curved and instance.puzzle.unit == "px":
        usual = 0.0  # however clear the rest are, the lamp may wash out a glossy piece

    def is_clash(seam: Seam) -> bool:
        return seam.print < -max(PLAINLY, ALL_ALONG * seam.length / (1 + max(usual, 0) / CLEAR))

    made = merges(instance, joints, lambda seam, _: seam.print)
    between = {pair for merge in made if is_clash(merge.seam) for pair in merge.joints}
    odd = {piece for piece, seam in seams_of(joints).items() if is_clash(seam)}
    if len(odd) > len(instance.pieces) / 2:  # so many that none stands out
        return between | joints.keys()
    return between | {pair for pair in joints if odd.intersection(pair)}


def has_rival(instance: Instance, found: Assembly, unsure: Set[int], unlikely: Set[int]) -> bool:
    """Whether some pieces could swap, or turn in their places, and the print do nearly as well.

    Blank pieces of one colour could, and either way is right. Polygons that are `unlikely` where
    they lie may belong elsewhere with their whole block, if any other piece has their shape.
    """
    if isinstance(found, SideAssembly):
        are_many = len(unsure) > max(MOST_UNSURE, UNSURE_SIDES * len(instance.pieces))
        return are_many or found.best_rival(instance, [*unsure]) > -LEAD
    pieces, corners = instance.puzzle.pieces, instance.remember(main_corners)
    poses = {pose.piece: pose for pose in found.poses}
    slack, shapes = ALIKE * instance.piece_size, instance.remember(Corrected, found.model, False)
    kinds = sort_into_kinds({n: [each] for n, each in enumerate(corners)}, False, slack)
    kinds = [k for k in kinds if k.members[1:] or k.period < len(corners[k.members[0].piece])]
    movable = unsure & {member.piece for kind in kinds for member in kind.members}
    marked = [number for number in movable if len(pieces[number].edge_print) > 3]
    if len(marked) > MOST_UNSURE or not unlikely.isdisjoint(marked):
        return True

    def moves(number: int, place: int) -> list[Pose]:
        ways = turns([corners[number]], [corners[place]], slack)
        return [poses[place].carry(Pose(number, False, turn, 0j)) for turn in ways]

    def evidence(moved: Sequence[Pose]) -> float:
        near = {
            body for pair in found.joints if {p.piece for p in moved} & {*pair} for body in pair
        }
        every = {n: poses[n] for n in near & poses.keys()} | {each.piece: each for each in moved}
        settled = settle(shapes, [*every.values()], rounds=0)
        return float(instance.remember(Prints).of_contacts(settled).sum())

    blanks = {pieces[number].edge_print: number for number in movable - {*marked}}
    for one, two in combinations_with_replacement([*marked, *blanks.values()], 2):
        rivals: list[Sequence[Pose]] = [*product(moves(one, two), moves(two, one))]
        if one == two:
            turned = (each for each in moves(one, one) if abs(each.turn - poses[one].turn) > ALIKE)
            rivals = [[each] for each in turned if one in marked]
        if rivals and max(map(evidence, rivals)) > evidence([poses[one], poses[two]]) - LEAD:
            return True
    return False
