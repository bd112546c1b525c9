"""A scene under one `Fit`, ready for the kernels; and the way between moves and poses."""

import math
from collections.abc import Sequence

import numpy as np

from polypuzzle.search.kernel.records import MOVE
from polypuzzle.search.kinds import sort_into_kinds, turns
from polypuzzle.search.outlines import true_frame, true_pieces
from polypuzzle.search.scene import Fit, Outline, Pose, Scene, area, mirrored
from polypuzzle.search.tables import area_unit, faces_of, tables_of, walls_of

LIKENESS = 2.5  # noises: shapes whose corners lie this near are taken to be congruent
CRISP = 5.0  # reaches: noise neither hides nor makes an edge this long


class Board:
    """The tables and first walls of a search, for `pieces` or else for all that are no specks."""

    def __init__(
        self, scene: Scene, fit: Fit, pieces: dict[int, Outline] | None = None, framed: bool = True
    ) -> None:
        self.scene, self.fit = scene, fit
        self.outlines = pieces or true_pieces(scene, fit)
        self.frame = true_frame(scene, fit) if framed else []
        self.pieces, self._slack = len(self.outlines), LIKENESS * fit.noise
        self.kinds = sort_into_kinds(self.outlines, scene.puzzle.flips, self._slack)
        self.faces = faces_of(self.kinds, scene.puzzle.flips, self._slack)
        areas = np.array([area(outline) for outline in self.outlines.values()])
        self.piece_size = math.sqrt(areas.mean())
        total = max(areas.sum(), scene.frame_area)
        self.area_unit = 0.0 if fit.noisy else area_unit(areas, total, fit.noise / 3)
        self.area_units = int(total / self.area_unit) if self.area_unit else 0
        self.tables = tables_of(self.kinds, self.faces, fit, self.area_unit)
        self.walls = walls_of(self.frame)

    def moves(self, poses: Sequence[Pose]) -> tuple[np.ndarray, list[Pose]]:
        """The moves that put pieces in `poses`, in order, and those poses without the specks."""
        members = {
            member.piece: (number, member)
            for number, kind in enumerate(self.kinds)
            for member in kind.members
        }
        numbers = {face[:2]: number for number, face in enumerate(self.faces)}
        kept = [pose for pose in poses if pose.piece in members]
        moves = np.zeros(len(kept), MOVE)
        for depth, (pose, move) in enumerate(zip(kept, moves, strict=True)):
            kind, member = members[pose.piece]
            flipped = pose.flipped != member.flipped
            turn = pose.turn / (member.turn.conjugate() if flipped else member.turn)
            if (kind, flipped) not in numbers:  # a shape that is its own mirror image has one face
                outline = self.kinds[kind].outline
                turn *= next(turns(outline, mirrored(outline), self._slack), 1)
                flipped = False
            move["face"], move["depth"] = numbers[kind, flipped], depth
            move["cos"], move["sin"] = turn.real, turn.imag
            move["x"], move["y"] = pose.centre.real, pose.centre.imag
        return moves, kept

    def poses(self, moves: np.ndarray, known: Sequence[Pose] = ()) -> list[Pose]:
        """The poses that `moves` stand for. The first moves came from the poses in `known`."""
        poses = list(known[: len(moves)])
        used = {pose.piece for pose in poses}
        for face, cos, sin, x, y in moves[["face", "cos", "sin", "x", "y"]][len(poses) :].tolist():
            kind, flipped = self.faces[face][:2]
            member = next(m for m in self.kinds[kind].members if m.piece not in used)
            used.add(member.piece)
            poses.append(Pose(kind, flipped, complex(cos, sin), complex(x, y)).carry(member))
        return poses

    @property
    def is_crisp(self) -> bool:
        """Whether the pieces can fill the frame, with no feature small enough for noise to hide."""
        tables, reach = self.tables, self.fit.reach
        enough = tables.kinds["area"] @ tables.kinds["count"] > area(self.frame) - 2 * reach
        return bool(
            enough
            and self.fit.noisy
            and min(tables.lengths[0], self.walls["length"].min()) > CRISP * reach
        )
