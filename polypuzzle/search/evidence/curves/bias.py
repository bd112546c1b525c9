"""What is wrong with every outline alike: a kerf, blur, and a scanner's stretch and shadow.

Each cause moves the points of all pieces along their normals, in proportion to its strength. The
strengths are those that best close the gaps in some contacts, each of which keeps its own pose.
"""

from typing import NamedTuple

import numpy as np

from polypuzzle.search.evidence.curves.groups import Groups
from polypuzzle.search.evidence.curves.sampling import Samples

CAUSES = 14
KERF = np.eye(CAUSES)[0]  # the strengths that grow every outline evenly, by one
STRIDE = 2  # points between the gaps that are fitted
# A strength that the contacts hardly show stays as expected: a kerf between two straight edges is
# taken up by their poses. This is the weight of that expectation for each gap, and in all.
RIDGE, LEAST_RIDGE = 0.01, 50.0
ROUNDS = 3  # of weighing down the gaps that nothing explains, such as fluff
LEAST_OUTLIER = 0.015  # with less, the knobs that show a wrong kerf would pass for fluff


def causes(samples: Samples, which: np.ndarray) -> np.ndarray:
    """How far each cause, at unit strength, moves some points outward."""
    at, normal = samples.points["at"][which], samples.points["normal"][which]
    bend, twice = samples.bend[which], normal * normal
    # The first is a stretch and a shear. The rest go by the way an edge faces, as a shadow does.
    waves = np.array(
        [np.conj(at * normal), twice, twice * normal, twice**2, bend * normal, bend * twice]
    )
    is_piece = ~samples.bodies["is_frame"][samples.points["body"][which]]
    return (np.vstack([np.ones(len(at)), bend, waves.real, waves.imag]) * is_piece).T


def growth(samples: Samples, strengths: np.ndarray) -> np.ndarray:
    """How far all the causes move each point."""
    count = len(samples.points)
    parts = np.array_split(np.arange(count), 1 + count // 20_000)
    return np.concatenate([causes(samples, part) @ strengths for part in parts])


class Fit(NamedTuple):
    strengths: np.ndarray
    noise: float  # the usual gap that is left


def fit(groups: Groups, contacts: np.ndarray, applied: np.ndarray, expected: np.ndarray) -> Fit:
    """Fit contacts whose outlines already have the `applied` strengths."""
    gaps, samples = groups.gaps(contacts, STRIDE), groups.samples
    effects = causes(samples, gaps["point"]) + causes(samples, gaps["mate"])
    rows = np.column_stack([effects, gaps["width"] + effects @ (applied - expected)])
    at, normals = (samples.points[name][gaps["mate"]] for name in ("at", "normal"))
    poses = np.column_stack([normals.real, normals.imag, (at.conj() * normals).imag])
    _, firsts, joint = np.unique(gaps["joint"], return_index=True, return_inverse=True)
    ridge = (LEAST_RIDGE + RIDGE * len(gaps)) * np.eye(CAUSES)
    misses, noise = gaps["width"], groups.errors.noise
    for _ in range(ROUNDS):
        weights = 1 / (1 + (misses / max(3 * noise, LEAST_OUTLIER)) ** 2)
        weighted = (poses * weights[:, None])[:, :, None]
        stiffness = np.add.reduceat(weighted * poses[:, None, :], firsts) + 1e-3 * np.eye(3)
        motions = np.linalg.solve(stiffness, np.add.reduceat(weighted * rows[:, None, :], firsts))
        rest = rows - np.einsum("ij,ijk->ik", poses, motions[joint])
        products = (rest.T * weights) @ rest
        strengths = np.linalg.solve(products[:-1, :-1] + ridge, products[:-1, -1])
        misses = rest[:, -1] - rest[:, :-1] @ strengths
        noise = 1.48 * float(np.median(np.abs(misses))) + 1e-9
    return Fit(expected + strengths, noise)
