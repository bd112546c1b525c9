"""A closer look at likely places: each is fitted to the whole face (Lucas and Kanade's method, in
its inverse form), ever more finely, and only the best are kept."""

import math
from typing import NamedTuple

import numpy as np

from polypuzzle.vision.reference.faces import Face
from polypuzzle.vision.reference.sheets import RUNG, Sheet, rung_of

# A view takes the point z from the centre of a face's disc to spot + turn * z + skew * conj(z).
VIEW = np.dtype(
    [(name, "c8") for name in ("spot", "turn", "skew")]
    + [(name, "f4") for name in ("cost", "misfit", "variance", "tone")]
)
# Of each look: how many rungs finer than the glance it is, its steps, and the share that it keeps.
LOOKS = (0, 1, 0.3), (0, 2, 0.3), (3, 3, 0.4), (6, 3, 1.0)
SLIDES = np.array([-1.2, -0.8, -0.4, 0.4, 0.8, 1.2])  # of a face's size
FEWEST = 12  # views that are kept
MOST_SAMPLES = 1200
WHOLLY = 0.9  # of a sample, that must be of the face
INDEPENDENT = 0.15  # the share of the samples whose misses are
NOISE = 1.0  # levels: a smaller miss tells no more
BEYOND = 40.0  # levels: the miss of a sample that lies off the picture
WEIGHT = 10.0  # the log odds against a place, for each e-fold of its squared misfit
TONE_TAIL = 3.0  # likewise for its mean colour
APART = 0.3  # of a face's size, or radians: places that are nearer are one


class Slack(NamedTuple):
    """By how much a face may differ from its place."""

    shape: float  # as a share of its size
    gain: float  # as a factor on its contrast
    tone: float  # in levels of its mean colour


def aligned(
    picture: Sheet, face: Face, tint: np.ndarray, views: np.ndarray, slack: Slack
) -> np.ndarray:
    """The best of some views that all have one scale, fitted, and the best first."""
    zoom, reach = rung_of(abs(views["turn"][0])), 1.5 * face.size
    finest = max(rung_of(picture.pitch) - zoom, rung_of(face.sheet.pitch) + 1)
    furthest = math.dist(*np.reshape(face.polygon.bounds, (2, 2)))
    looks = [*LOOKS]
    while looks:
        finer, steps, kept = looks.pop(0)
        count = max(FEWEST, int(kept * len(views)))
        rung = max(face.rung - finer, min(finest, face.rung))
        look = Look(face, rung, reach, tint)
        views = look.fitted(picture.on_rung(rung + zoom), views, steps, RUNG**zoom, slack)
        views = _distinct(views, face.size * RUNG**zoom)[:count]
        if len(looks) == 2:  # a face with one straight edge in its print may slide along that
            slid = views[:1].repeat(len(SLIDES))
            slid["spot"] += slid["turn"] * face.size * SLIDES * look.slackest
            views = np.append(views, slid)
        if len(looks) == 1 and reach < furthest / 2:  # a large part is followed outward
            looks, reach = [(finer, steps, kept), *looks], 2 * reach
    return views


def _distinct(views: np.ndarray, size: float) -> np.ndarray:
    """The best first, and none that is nearly a better one."""
    views = views[views["cost"].argsort()]
    same = abs(views["spot"] - views["spot"][:, None]) < APART * size
    same &= abs(np.angle(views["turn"] / views["turn"][:, None])) < APART
    return views[~np.triu(same, 1).any(axis=0)]


class Look:
    """The samples of a face on one rung, within `reach` of its centre."""

    def __init__(self, face: Face, rung: int, reach: float, tint: np.ndarray) -> None:
        sheet = face.sheet.on_rung(rung)
        seen = sheet.samples[..., 3]
        rows, columns = np.nonzero(seen >= WHOLLY * seen.max())
        points = sheet.points(rows, columns) - face.centre
        near = np.flatnonzero(abs(points) < reach)
        near = near[:: 1 + len(near) // MOST_SAMPLES]
        colours = sheet.samples[..., :3] @ tint[:3] + tint[3]
        down, across = (
            each[rows[near], columns[near]] for each in np.gradient(colours, axis=(0, 1))
        )
        self.points = z = points[near].astype(np.complex64)
        self.colours = colours[rows[near], columns[near]]
        self.mean = self.colours.mean(axis=0)
        self.pattern = (self.colours - self.mean).ravel().astype(np.float32)
        moves = np.array([z**0, 1j * z**0, z, 1j * z, z.conj(), 1j * z.conj()])[..., None]
        slopes = (moves.real * across + moves.imag * down) / sheet.pitch
        slopes = (slopes - slopes.mean(axis=1, keepdims=True)).reshape(6, -1)
        along = self.pattern / (np.linalg.norm(self.pattern) + 1e-6)
        self.slopes = (slopes - np.outer(slopes @ along, along)).astype(np.float32)
        self.pitch, self.size = sheet.pitch, face.size

    @property
    def slackest(self) -> complex:
        """The way along which its pattern changes least."""
        return complex(*np.linalg.eigh(self.slopes[:2] @ self.slopes[:2].T)[1][:, 0])

    def seen(self, picture: Sheet, views: np.ndarray) -> np.ndarray:
        z = self.points
        return picture.at(
            views["spot"][:, None] + views["turn"][:, None] * z + views["skew"][:, None] * z.conj()
        )

    def fitted(
        self, picture: Sheet, views: np.ndarray, steps: int, scale: float, slack: Slack
    ) -> np.ndarray:
        count, normal = len(self.points), self.slopes @ self.slopes.T
        stride = self.pitch / self.size
        firmness = (
            np.array([self.pitch, self.pitch, slack.shape, 2 * stride] + [slack.shape] * 2) ** -2
        )
        for step in range(steps + 1):
            samples = self.seen(picture, views).transpose(0, 2, 1)
            seen, is_beyond = samples[:, :3], samples[:, 3] < 0.5
            means = seen.mean(axis=2)
            patterns = (seen - means[..., None]).transpose(0, 2, 1).reshape(len(views), -1)
            own = self.pattern @ self.pattern + NOISE**2 * count
            ratios = np.sqrt(own / (np.einsum("ij,ij->i", patterns, patterns) + NOISE**2 * count))
            misses = patterns * ratios.clip(1 / slack.gain, slack.gain)[:, None] - self.pattern
            squares = (misses**2).reshape(len(views), count, 3) @ np.ones(3, np.float32)
            squares[is_beyond] = BEYOND**2
            misfits = np.sqrt(squares + NOISE**2).mean(axis=1) ** 2
            strains = np.zeros((len(views), 6))
            strains[:, 2] = np.log(abs(views["turn"]) / scale)
            strains[:, 4:] = (views["skew"] / views["turn"])[:, None].view("f4")
            if step == steps:
                break
            weights = 3 * INDEPENDENT / misfits
            pulls = weights[:, None] * (misses @ self.slopes.T) + firmness * strains
            change = np.linalg.solve(
                weights[:, None, None] * normal + np.diag(firmness), -pulls[..., None]
            )
            shift, turn, skew = np.ascontiguousarray(change[..., 0]).view(complex).T
            views["spot"] += views["turn"] * shift + views["skew"] * shift.conj()
            views["skew"] += views["turn"] * skew + views["skew"] * turn.conj()
            views["turn"] *= np.exp(turn)
        tones = ((means - self.mean) ** 2).sum(axis=1) / slack.tone**2
        views["misfit"], views["variance"] = misfits, own / count
        views["tone"] = np.sqrt(tones)
        views["cost"] = (
            WEIGHT * np.log(misfits)
            + TONE_TAIL * np.log1p(tones)
            + (strains**2 * firmness).sum(axis=1) / 4
        )
        return views
