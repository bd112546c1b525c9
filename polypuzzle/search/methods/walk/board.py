"""An instance under one error model, ready for the kernels; and between moves and poses."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.geometry.congruence import LIKENESS, kinds_among, kinds_of, symmetries
from polypuzzle.search.geometry.error_model import Corrected, ErrorModel
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Outline, Pose, area
from polypuzzle.search.methods.walk.kernel.records import MOVE
from polypuzzle.search.methods.walk.slopes import slopes_of
from polypuzzle.search.methods.walk.tables import (
    area_unit,
    faces_of,
    tables_of,
    walls_of,
    with_print,
)


class WalkBoard:
    """The tables and first walls of a search, for the pieces or else for `blocks` of them."""

    def __init__(
        self,
        instance: Instance,
        model: ErrorModel,
        framed: bool = True,
        blocks: dict[int, Outline] | None = None,
    ) -> None:
        self.instance, self.model = instance, model
        self.shapes = instance.remember(Corrected, model, framed)
        self.outlines, self.frame = blocks or self.shapes.outlines, self.shapes.frame
        self.pieces, flips = len(self.outlines), instance.puzzle.flips
        if blocks or self.pieces < len(instance.pieces):
            self.kinds = kinds_among(instance, self.outlines, model.noise)
        else:
            self.kinds = instance.remember(kinds_of, model.noise)
        outlines = [self.outlines[kind.members[0].piece] for kind in self.kinds]
        self.faces = faces_of(self.kinds, outlines, flips)
        areas = np.array([area(outline) for outline in outlines])
        areas = areas.repeat([len(kind.members) for kind in self.kinds])
        self.piece_size = math.sqrt(areas.mean())
        total = max(areas.sum(), instance.frame_area)
        self.area_unit = 0.0 if model.noisy else area_unit(areas, total, model.noise / 3)
        self.area_units = int(total / self.area_unit) if self.area_unit else 0
        self.tables = tables_of(self.kinds, outlines, self.faces, model, self.area_unit)
        if instance.is_printed and not blocks:
            # All pieces are flipped together if the frame was seen from behind, and that shows.
            mirrors = (each.flipped for each in symmetries(instance, LIKENESS * model.noise))
            may_flip = bool(instance.frame) and not any(mirrors)
            self.tables = with_print(self.tables, self.kinds, instance.remember(Prints), may_flip)
        self.walls = walls_of(self.frame)

    @cached_property
    def slopes(self) -> int:
        """How many there are, if the corners may lie on a grid. Each edge is then told its own."""
        ends, walls = self.tables.ends, self.walls
        lengths = np.append(ends["length"], walls["length"])
        if self.model.noisy or (slopes := slopes_of(lengths, self.model.noise)) is None:
            return 0
        ends["slope"], walls["slope"] = np.split(slopes, [len(ends)])
        return int(slopes.max()) + 1

    @cached_property
    def _members(self) -> dict[int, tuple[int, Pose]]:
        return {each.piece: (n, each) for n, kind in enumerate(self.kinds) for each in kind.members}

    @cached_property
    def _face_numbers(self) -> dict[tuple[int, bool], int]:
        return {(face.kind, face.flipped): number for number, face in enumerate(self.faces)}

    def moves(self, poses: Sequence[Pose]) -> tuple[np.ndarray, list[Pose]]:
        """The moves that put pieces in `poses`, in order, and those poses without the specks."""
        kept, rows = [pose for pose in poses if pose.piece in self._members], []
        for depth, pose in enumerate(kept):
            kind, member = self._members[pose.piece]
            pose = pose.carry(member.inverse())
            if pose.flipped and (mirror := self.kinds[kind].mirror):  # such a kind has one face
                pose = pose.carry(mirror)
            face, turn = self._face_numbers[kind, pose.flipped], pose.turn
            rows.append((face, depth, turn.real, turn.imag, pose.centre.real, pose.centre.imag))
        moves = np.zeros(len(kept), MOVE)
        if kept:
            moves[["face", "depth", "cos", "sin", "x", "y"]] = rows
        return moves, kept

    def poses(self, moves: np.ndarray, known: Sequence[Pose] = ()) -> list[Pose]:
        """The poses that `moves` stand for. The first moves came from the poses in `known`."""
        poses = list(known[: len(moves)])
        used = {pose.piece for pose in poses}
        spare = [(each for each in kind.members if each.piece not in used) for kind in self.kinds]
        for face, cos, sin, x, y in moves[["face", "cos", "sin", "x", "y"]][len(poses) :].tolist():
            kind, flipped = self.faces[face][:2]
            pose = Pose(kind, flipped, complex(cos, sin), complex(x, y))
            poses.append(pose.carry(next(spare[kind])))
        return poses
