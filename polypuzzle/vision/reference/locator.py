"""Looking for faces in the picture. Those that are found show how to look for the rest."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

import cv2
import numpy as np
import shapely

from polypuzzle.cameras import with_cameras
from polypuzzle.geometry import usual_size
from polypuzzle.model import Camera, Puzzle
from polypuzzle.vision.reference import fitting
from polypuzzle.vision.reference.aligning import VIEW, Slack, aligned
from polypuzzle.vision.reference.faces import DETAIL, DISC, Face, face_of, read_photos
from polypuzzle.vision.reference.fitting import AS_SEEN, Anchor
from polypuzzle.vision.reference.glancing import Glances
from polypuzzle.vision.reference.sheets import RUNG, flattened

MOST_SAMPLES = 5e6  # of the picture: 30 across each piece of 5,000
MOST_SPOTS = 2e5  # at which a disc is tried, if there is a choice: that takes 10 ms
KEPT_GLANCES = 4  # rungs, since the next scale that is tried has most of them again
RIM_STEPS = 16  # along a side of the picture, which a lens bends
TURNS = np.exp(2j * np.pi * np.arange(24) / 24)  # at the rim of a disc, half a sample from any
ASKEW = np.exp(1j * np.radians([-7, 7]))  # the turns to each side of square, for a piece of a grid
GLANCE_TONE = 4.0  # times the slack of a mean colour, which then counts as much as a pattern
NEIGHBOURS = 8  # anchors: enough to outweigh their own colours

Found = dict[Face, np.ndarray]  # the views of each face, the best first


class Locator:
    """`box` is the camera of the picture. At first, the pieces are taken to fill all of it."""

    def __init__(self, puzzle: Puzzle, pixels: np.ndarray) -> None:
        self.puzzle, self.pixels, self.photos = puzzle, pixels, read_photos(puzzle)
        self.shown = {n: k for k in reversed(self.photos) for n in puzzle.pictures[k].pieces}
        self.is_square, self._usual_tint = False, AS_SEEN
        self._known: dict[str, tuple[np.ndarray, np.ndarray]] = {}  # like pixels of photo and box
        self._lit, self._moments = list[tuple[int, complex]](), np.zeros((0, 4, 7))
        height, width = pixels.shape[:2]
        area = sum(shape.polygon.area for shape in puzzle.shapes.values())
        self._flatten(Camera((width, height)).scaled(math.sqrt(area / width / height)), 0.0)

    def _flatten(self, box: Camera, finest: float) -> None:
        self.box, self.usual = box, usual_size(self.puzzle)
        rim = shapely.box(0, 0, *box.size).segmentize(max(box.size) / RIM_STEPS)
        self.region = shapely.transform(rim, box).convex_hull
        own = math.sqrt(self.region.area / math.prod(box.size))
        pitch = max(own, finest, math.sqrt(self.region.envelope.area / MOST_SAMPLES))
        pixels = cv2.resize(self.pixels, None, None, own / pitch, own / pitch, cv2.INTER_AREA)
        self.picture = flattened(pixels, box, self.region, pitch)
        self._glances = lru_cache(KEPT_GLANCES)(partial(Glances, self.picture))

    def faces(self, names: Iterable[str]) -> list[Face]:
        least = DISC * math.sqrt(self.region.area / MOST_SPOTS)
        return [
            face_of(self.puzzle, number, self.photos[number], name, self.usual, least)
            for name in names
            if (number := self.shown.get(name)) is not None
        ]

    def found(self, faces: Sequence[Face], slack: Slack, count: int, zoom: int = 0) -> Found:
        """The best of `count` glances for each. The picture is taken as `zoom` rungs too large."""
        found = {}
        for rung in sorted({face.rung for face in faces}, reverse=True):
            glances = self._glances(rung + zoom, GLANCE_TONE * slack.tone)
            for face in (each for each in faces if each.rung == rung):
                tint = self._tint(face)
                spots, turns = glances.likeliest(face, tint, self._turns(face), count)
                if face.name in self._known and not zoom:
                    spots, turns = np.column_stack([(spots, turns), self._known_view(face)])
                views = np.zeros(len(spots), VIEW)
                views["spot"], views["turn"] = spots, turns * RUNG**zoom
                found[face] = aligned(self.picture, face, tint, views, slack)
        return found

    def _known_view(self, face: Face) -> tuple[complex, complex]:
        """The spot and the turn at which it was last found, under the cameras as they are now."""
        in_photo, in_box = self._known[face.name]
        here, there = (
            self.puzzle.camera_of(face.name)(in_photo) @ (1, 1j),
            self.box(in_box) @ (1, 1j),
        )
        turn = np.exp(1j * np.angle((there[1] - there[0]) / (here[1] - here[0])))
        return there[0] + turn * (face.centre - here[0]), turn

    def _tint(self, face: Face) -> np.ndarray:
        """By the anchors that lie nearest to it in its photo, and so have the same light."""
        own = np.flatnonzero([picture == face.picture for picture, _ in self._lit])
        near = sorted(own, key=lambda index: abs(self._lit[index][1] - face.centre))[:NEIGHBOURS]
        return fitting.tint_for(self._moments[near], self._usual_tint)

    def learn_colours(self, anchors: Sequence[Anchor]) -> None:
        self._lit = [(face.picture, face.centre) for face, _ in anchors]
        self._moments = np.array([fitting.colour_moments(each, self.picture) for each in anchors])
        self._usual_tint = fitting.tint_for(self._moments)

    def _turns(self, face: Face) -> np.ndarray:
        if not self.is_square:
            return TURNS
        return np.outer(1j ** np.arange(4), ASKEW).ravel() * np.exp(-0.25j * np.angle(face.heading))

    def learn(self, anchors: Sequence[Anchor]) -> None:
        """Take up the colours and the cameras that these show. Faces and views are then void."""
        self.learn_colours(anchors)
        for face, view in anchors:
            arm = np.array([[0], [face.radius]], complex)
            here, there = (
                each.view(float) for each in (face.centre + arm, view["spot"] + view["turn"] * arm)
            )
            self._known[face.name] = (
                self.puzzle.camera_of(face.name).pixels(here),
                self.box.pixels(there),
            )
        box, photos = fitting.cameras_for(anchors, self.puzzle, self.box)
        heading = fitting.heading_of(anchors)
        cos, sin = math.cos(angle := -np.angle(heading) / 4), math.sin(angle)
        self.puzzle, self.is_square = with_cameras(self.puzzle, photos), bool(heading)
        level = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        self._flatten(box.then(level), self.usual / DETAIL)
