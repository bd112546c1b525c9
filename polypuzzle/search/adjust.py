"""The one least-squares fit: the poses of all bodies, the kerf, and the frame's inset and scale.

A *body* is a placed piece or the frame, which is the last. Whatever measures how bodies touch
says so as *pulls*, and knows nothing of how they are met.
"""

import math

import numpy as np

from backtrack.kernels.subtree import compiled, helper
from polypuzzle.search.compiling import Array, Record, record

# A body's three unknowns begin at its `column`. The fit is quickest if neighbours' are near.
BODY = record(c16="turn centre", i8="piece column", b1="flipped is_frame")
# Body `one` should move by `misfit` along `push` at a point, against body `two`. As the outlines
# grow by one, each closes that much of it by itself.
PULL = record(c16="at push", f8="misfit weight one_grows two_grows", i8="one two")
INSET, SCALE, GROWTH = -3, -2, -1  # the frame's unknowns, after x, y and turn for each piece
FIXED = 1e12  # the inertia of an unknown that stays as it is


@compiled
def adjust(bodies: Array, pulls: Array, inertia: Array) -> Array:
    """The change in each unknown that leaves the least squared misfit.

    `inertia` says how firmly each stays as it is, against a pull of unit weight.
    """
    unknowns = len(inertia)
    diagonal = np.empty(unknowns + 1, np.int64)  # first the width of each row
    for i in range(unknowns):
        diagonal[i + 1] = i % 3 + 1 if i < unknowns + INSET else i + 1
    for pull in pulls:
        a, b = bodies[pull.one].column, bodies[pull.two].column
        for k in range(3):
            diagonal[max(a, b) + k + 1] = max(diagonal[max(a, b) + k + 1], abs(a - b) + k + 1)
    diagonal[0] = -1
    for i in range(unknowns):
        diagonal[i + 1] += diagonal[i]
    band, change = np.zeros(diagonal[unknowns] + 1), np.zeros(unknowns)
    for i in range(unknowns):
        band[diagonal[i + 1]] = inertia[i]

    columns, values = np.empty(8, np.int64), np.empty(8)
    columns[3] = columns[7] = unknowns + GROWTH
    for pull in pulls:
        _pushes(bodies[pull.one], pull.at, pull.push, pull.one_grows, columns, values)
        _pushes(bodies[pull.two], pull.at, -pull.push, pull.two_grows, columns[4:], values[4:])
        for i in range(8):
            change[columns[i]] += pull.weight * values[i] * pull.misfit
            for j in range(8):
                if columns[j] <= columns[i]:
                    place = diagonal[columns[i] + 1] - columns[i] + columns[j]
                    band[place] += pull.weight * values[i] * values[j]
    _solve(band, diagonal, change)
    return change


@helper
def _pushes(
    body: Record, point: complex, push: complex, grows: float, columns: Array, values: Array
) -> None:
    """How far each unknown of a body moves its `point` along `push`. `grows` is that for growth."""
    arm = (point - body.centre).conjugate() * push
    for k in range(3):
        columns[k] = body.column + k
    if body.is_frame:
        values[0], values[1], values[2], values[3] = grows, arm.real, 0.0, 0.0
    else:
        values[0], values[1], values[2], values[3] = push.real, push.imag, arm.imag, grows


@helper
def _solve(band: Array, diagonal: Array, values: Array) -> None:
    """Solve in place by Cholesky's method. Row i of `band` ends at the index `diagonal[i + 1]`."""
    for i in range(len(values)):
        row, first = diagonal[i + 1] - i, i + 1 - diagonal[i + 1] + diagonal[i]
        for j in range(first, i + 1):
            other, total = diagonal[j + 1] - j, band[row + j]
            for k in range(max(first, diagonal[j] + 1 - other), j):
                total -= band[np.uint64(row + k)] * band[np.uint64(other + k)]
            if j < i:
                band[row + j] = total / band[other + j]
                values[i] -= band[row + j] * values[j]
            else:
                band[row + i] = math.sqrt(max(total, 1e-12))
        values[i] /= band[row + i]
    for i in range(len(values) - 1, -1, -1):
        row = diagonal[i + 1] - i
        values[i] /= band[row + i]
        for j in range(diagonal[i] + 1 - row, i):
            values[j] -= band[row + j] * values[i]
