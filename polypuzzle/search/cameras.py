"""Each photo's scale, tilt, lens and light, fitted to the pieces alone.

Mates have equal edges, and a jigsaw's pieces have about one area and square corners. Every match
keeps a pose of its own, so a wrong one spoils no other.
"""

from dataclasses import replace
from itertools import product, starmap

import numpy as np

from polypuzzle.cameras import with_cameras
from polypuzzle.geometry import assembled_parts
from polypuzzle.model import Camera, Puzzle
from polypuzzle.search.assembly import Matches
from polypuzzle.search.evidence.sides import ALONG
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.sides import jigsaw_sides

# What is expected of a hand-held photo, across half its diagonal: a scale, a stretch each way, a
# perspective each way, and a lens. In the same order are the unknowns of each picture.
SPREADS = np.array([0.3, 0.06, 0.06, 0.1, 0.1, 0.02])
STEADINESS = 1.0, 0.25, 0.05  # the shares of those spreads that are tried
UNKNOWNS = len(SPREADS)
AREAS, CORNERS = 0.12, 0.08  # the spread among a jigsaw's pieces: of their areas' logs, and radians
GAPS_APART = 6  # the gaps along one match that are independent of each other
LEAST_GAP = 0.003  # of a piece's size: what the spacing of the points leaves
SURE = 4.0  # the evidence at which a match counts half
ROUNDS = 3  # of weighing down what nothing explains
FEWEST = 4  # pieces, for their shapes to tell of a picture that may be no photo
MOST_PICTURES = 200  # the fit takes as long as the cube of their number
FIRM = 1e3  # the weight with which the pieces keep their area, and do not all shrink to fit


def are_unknown(instance: Instance) -> bool:
    """Whether all pieces were seen by cameras that nothing has measured."""
    puzzle = instance.puzzle
    seen = {name for picture in puzzle.pictures if picture.camera for name in picture.pieces}
    is_free = puzzle.unit == "px" and not (puzzle.frame or puzzle.placed)
    return is_free and seen == {*puzzle.shapes} and len(puzzle.pictures) <= MOST_PICTURES


class Views:
    """Where each piece lies in its picture: as a complex number, 1 from the middle at a corner."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.pictures = instance, instance.puzzle.pictures
        shown = {n: k for k, picture in enumerate(self.pictures) for n in picture.pieces}
        self.of = np.array([shown[name] for name in instance.names])
        self.cameras = [each.camera or Camera(each.size) for each in self.pictures]
        boxes = [
            c(np.array([(0, 0), np.divide(c.size, 2), c.size])) @ (1, 1j) for c in self.cameras
        ]
        self.middles = np.array([box[1] for box in boxes])
        self.radii = np.array([abs(box[2] - box[0]) / 2 for box in boxes])

    def spots(self, pieces: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Of points shaped (pieces, n), in the coordinates that the search has for each piece."""
        plane = points * self.instance.size + np.array(self.instance.centroids)[pieces, None]
        return (plane - self.middles[self.of[pieces], None]) / self.radii[self.of[pieces], None]

    def moves(self, pieces: np.ndarray, points: np.ndarray) -> np.ndarray:
        """How far each unknown moves them, along a last axis."""
        u = self.spots(pieces, points)
        ways = u, u.conj(), 1j * u.conj(), u * u.real, u * u.imag, u * abs(u) ** 2
        return (
            np.stack(ways, axis=-1)
            * (self.radii[self.of[pieces]] / self.instance.size)[:, None, None]
        )

    def columns(self, pieces: np.ndarray) -> np.ndarray:
        return UNKNOWNS * self.of[pieces, None] + np.arange(UNKNOWNS)

    def changed(self, changes: np.ndarray) -> dict[int, Camera]:
        cameras = {}
        for number, (scale, across, askew, x, y, lens) in enumerate(changes.reshape(-1, UNKNOWNS)):
            middle, radius, camera = self.middles[number], self.radii[number], self.cameras[number]
            back = np.array([[radius, 0, middle.real], [0, radius, middle.imag], [0, 0, 1]])
            linear = np.exp(scale) * np.array([[1 + across, askew], [askew, 1 - across]])
            change = np.vstack([np.column_stack([linear, (0, 0)]), (-x, -y, 1)])
            camera = replace(camera, distortion=camera.distortion + lens)
            cameras[number] = camera.then(back @ change @ np.linalg.inv(back))
        return cameras


def corrected(instance: Instance, matches: Matches | None) -> Puzzle:
    """The puzzle under the cameras that suit some matches best, or else a jigsaw's shapes alone."""
    views, every = Views(instance), np.arange(len(instance.pieces))
    count = UNKNOWNS * len(views.pictures)
    # How each unknown changes the size of each piece.
    u = views.spots(every, np.zeros((len(every), 1)))[:, 0]
    ones = np.ones(len(every))
    growths = np.column_stack(
        [ones, 0 * ones, 0 * ones, 1.5 * u.real, 1.5 * u.imag, 2 * abs(u) ** 2]
    )
    mean = np.bincount(views.columns(every).ravel(), growths.ravel(), count + 1) / len(every)
    blocks = [*_of_shapes(views, growths)] + ([_of_matches(views, matches)] if matches else [])
    # The last unknown is the kerf, which is the search's to allow for.
    changes = np.zeros(count + 1)
    for _ in range(ROUNDS):
        normal, pull = FIRM**2 * np.outer(mean, mean), np.zeros(count + 1)
        for columns, rows, misses, beliefs, least in blocks:
            left = misses + np.einsum("jmk,jk->jm", rows, changes[columns])
            spread = max(least, 1.48 * float(np.median(abs(left))))
            weighted = rows * (beliefs[:, None] / (spread**2 + left**2 / 4))[..., None]
            products = np.einsum("jmk,jml->jkl", weighted, rows)
            np.add.at(normal, (columns[:, :, None], columns[:, None, :]), products)
            np.add.at(pull, columns, -np.einsum("jmk,jm->jk", weighted, misses))
        changes = _likeliest(normal, pull)
    puzzle = instance.puzzle
    if matches and instance.is_printed:
        from polypuzzle.search.exposure import evenly_lit  # and with it, scipy

        puzzle = replace(puzzle, pieces=evenly_lit(instance, matches))
    return with_cameras(puzzle, views.changed(changes[:-1]))


def _likeliest(normal: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """The changes under the spreads that explain the misses best, since many photos are taken from
    one height, or from straight above, and would only be spoiled."""

    def under(scales: float, tilts: float) -> tuple[float, np.ndarray]:
        spreads = SPREADS * np.append(scales, [tilts] * (UNKNOWNS - 1))
        spreads = np.append(np.tile(spreads, len(pull) // UNKNOWNS), 1.0)
        precision = normal + np.diag(spreads**-2)
        changes = np.linalg.solve(precision, pull)
        return pull @ changes - np.linalg.slogdet(precision)[1] - 2 * np.log(spreads).sum(), changes

    return max(starmap(under, product(STEADINESS, repeat=2)), key=lambda each: each[0])[1]


# Some misses: their unknowns, the effects of those, the misses, their weights and least spread.
Block = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]


def _of_shapes(views: Views, growths: np.ndarray) -> list[Block]:
    if not (sides := views.instance.remember(jigsaw_sides)):
        return []
    every, corners = (
        np.arange(len(growths)),
        (sides.points[..., 0] + np.roll(sides.points[..., -1], 1, 1)) / 2,
    )
    across, down = (corners @ np.roll([1, -1, -1, 1], k) for k in (0, 1))
    moves = views.moves(every, corners).transpose(0, 2, 1)
    turns = (moves @ [1, 1, -1, -1] / down[:, None] - moves @ [1, -1, -1, 1] / across[:, None]).imag
    areas, columns = np.log(abs(across * down)), views.columns(every)
    is_photo = np.array([bool(camera.focal) for camera in views.cameras])
    beliefs = (is_photo | (np.bincount(views.of, minlength=len(is_photo)) >= FEWEST))[views.of]
    is_single = ~np.isin(views.instance.names, [*assembled_parts(views.instance.puzzle)])
    areas, beliefs = areas - areas[is_single].mean(), beliefs & is_single
    return [
        (columns, 2 * growths[:, None], areas[:, None], beliefs, AREAS),
        (columns, turns[:, None], np.angle(down / across / 1j)[:, None], beliefs, CORNERS),
    ]


def _of_matches(views: Views, matches: Matches) -> Block:
    one, two, here, there, evidence = matches
    own, other = (each - each.mean(axis=1, keepdims=True) for each in (here, there))
    turns = np.exp(1j * np.angle((own * other.conj()).sum(axis=1)))[:, None]
    normals = -1j * np.exp(1j * np.angle(np.gradient(own + turns * other, axis=1)))
    moves = np.concatenate(
        [
            views.moves(one, here),
            -turns[..., None] * views.moves(two, there),
            normals[..., None],
            (own - turns * other)[..., None],
            np.ones_like(own)[..., None] * [1, 1j],
            1j * own[..., None],
        ],
        axis=2,
    )
    moves = moves * normals.conj()[..., None]
    rows = np.concatenate([moves.real, ALONG * moves.imag], axis=1)
    poses = np.linalg.qr(rows[..., -3:])[0]
    rows = rows[..., :-3] - poses @ (poses.transpose(0, 2, 1) @ rows[..., :-3])
    kerf = np.full((len(one), 1), UNKNOWNS * len(views.pictures))
    beliefs = GAPS_APART / rows.shape[1] / (1 + np.exp(SURE - evidence))
    columns, kept = (
        np.hstack([views.columns(one), views.columns(two), kerf]),
        evidence >= min(0, evidence.max()),
    )
    return (
        columns[kept],
        rows[kept, :, :-1],
        rows[kept, :, -1],
        beliefs[kept],
        LEAST_GAP * views.instance.piece_size,
    )
