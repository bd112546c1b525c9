"""The light on each piece of a photo, fitted so that matched edges have the same colours.

A lamp, a shadow or glare changes little from one piece to the next on the table. So a piece of
another picture, which is unlike its mates all by itself, stays unlike them.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from polypuzzle.model import Piece
from polypuzzle.prints import OPPONENTS, triples
from polypuzzle.search.assembly import Matches
from polypuzzle.search.evidence.prints.rivals import Prints
from polypuzzle.search.geometry.instance import Instance

# Light is measured in roots of levels, between a factor and a veil. These are its spreads: across
# a true seam, between two pieces that lie near each other on the table, and over all.
SEAM, NEAR, ANY = 0.35, 0.3, 1.5
OUTLYING = 1.2  # a seam that is left with more may be wrong, and counts ever less
NEIGHBOURS, ROUNDS = 4, 3


def evenly_lit(instance: Instance, matches: Matches) -> tuple[Piece, ...]:
    """The pieces, with their prints as under one even light."""
    pieces, prints = instance.puzzle.pieces, instance.remember(Prints)
    if not prints.rings.counts.all():
        return pieces
    steps = _colours(prints, matches.two, matches.there) - _colours(
        prints, matches.one, matches.here
    )
    steps, across = np.median(steps, axis=1), _differences(matches.one, matches.two, len(pieces))
    each, neighbour = _neighbours(instance)
    near = _differences(each, neighbour, len(pieces))
    prior = near.T @ near / (NEIGHBOURS * NEAR**2) + sparse.eye_array(len(pieces)) / ANY**2
    light = np.zeros((len(pieces), 3))
    for _ in range(ROUNDS):
        left = np.linalg.norm(steps - across @ light, axis=1)
        weighted = across.T * (1 / (1 + (left / OUTLYING) ** 2) / SEAM**2)
        light = spsolve((weighted @ across + prior).tocsc(), weighted @ steps)

    def lit(ring: bytes, change: np.ndarray) -> bytes:
        roots = np.sqrt(triples(ring), dtype=float) + change
        return np.rint(roots.clip(0) ** 2).clip(max=255).astype(np.uint8).tobytes()

    return tuple(
        replace(p, edge_print=lit(p.edge_print, change), inner_print=lit(p.inner_print, change))
        for p, change in zip(pieces, light, strict=True)
    )


def _colours(prints: Prints, pieces: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The roots of red, green and blue at a row of points on each piece."""
    rings, pieces = prints.rings, np.broadcast_to(pieces[:, None], points.shape)
    at = rings.firsts[pieces] + rings.located(pieces, points).astype(int) % rings.counts[pieces]
    colours = np.stack([prints.inks.samples[name][at] for name in ("light", "red", "blue")], -1)
    return np.sqrt((colours @ np.linalg.inv(OPPONENTS)).clip(0))


def _neighbours(instance: Instance) -> np.ndarray:
    """Pairs of pieces that lie near each other in one picture, shaped (2, pairs)."""
    pairs = [np.empty((2, 0), int)]
    for picture in (each for each in instance.puzzle.pictures if len(each.pieces) > NEIGHBOURS):
        numbers = np.array([instance.numbers[name] for name in picture.pieces])
        spots = [np.mean(ring, axis=0) for ring in picture.pieces.values()]
        near = KDTree(spots).query(spots, 1 + NEIGHBOURS)[1][:, 1:]
        pairs.append(np.array([numbers.repeat(NEIGHBOURS), numbers[near].ravel()]))
    return np.hstack(pairs)


def _differences(one: np.ndarray, two: np.ndarray, count: int) -> sparse.csr_array:
    """The matrix that gives each value of `one` less that of `two`."""
    places = np.tile(np.arange(len(one)), 2), np.append(one, two)
    return sparse.csr_array((np.repeat([1.0, -1.0], len(one)), places), (len(one), count))
