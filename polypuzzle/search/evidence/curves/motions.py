"""Rigid motions in bulk: any records with a `turn`, a `shift` and a `flip`."""

import numpy as np

from polypuzzle.search.compiling import record

MOTION = record(c16="turn shift", b1="flip")


def turned(motions: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return motions["turn"] * np.where(motions["flip"], -np.conj(vectors), vectors)


def moved(motions: np.ndarray, points: np.ndarray) -> np.ndarray:
    return turned(motions, points) + motions["shift"]


def composed(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """First `inner`, then `outer`."""
    both = np.empty(np.broadcast_shapes(outer.shape, inner.shape), MOTION)
    both["turn"] = outer["turn"] * np.where(outer["flip"], inner["turn"].conj(), inner["turn"])
    both["shift"], both["flip"] = moved(outer, inner["shift"]), outer["flip"] != inner["flip"]
    return both


def undone(motions: np.ndarray) -> np.ndarray:
    back = np.empty(motions.shape, MOTION)
    back["flip"] = motions["flip"]
    back["turn"] = np.where(motions["flip"], motions["turn"], motions["turn"].conj())
    back["shift"] = -turned(back, motions["shift"])
    return back


def assign(records: np.ndarray, where: np.ndarray | slice, motions: np.ndarray) -> None:
    for name in ("turn", "shift", "flip"):
        records[name][where] = motions[name]
