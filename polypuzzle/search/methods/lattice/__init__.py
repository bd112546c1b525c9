"""Puzzles on a square, triangular or half-square grid, stated as an exact cover.

`sides` finds each outline's straight sides, `units` the step that they share, and `snap` puts them
on one of the `grids`. `board` numbers the frame's cells, `forms` sorts the pieces into kinds,
`options` lays those on the cells, and `cover` makes the search and reads its answers.
`leaving` cuts cells out of a frame. `packing` covers a frame in part, and `trays` lays a grid in a
frame that has none.
"""

from dataclasses import replace

from backtrack import Limits
from backtrack.subtrees import Slice, Subtree
from polypuzzle.search.geometry.error_model import ROUNDING, ErrorModel, exact_model
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.geometry.polygons import Pose
from polypuzzle.search.methods.lattice.cover import Cover, Lattice, find_lattice
from polypuzzle.search.task import Work
from polypuzzle.search.tuning import TUNING

COVER_NODES = 40  # take as long as one node of a walk


def lattice_of(instance: Instance) -> Lattice | None:
    puzzle = instance.puzzle
    return find_lattice(replace(puzzle, scale_known=False) if instance.resizable else puzzle)


def model_of(instance: Instance, lattice: Lattice) -> ErrorModel:
    error = lattice.error / instance.size
    if lattice.exact and lattice.scale == 1:
        return ErrorModel(min(max(exact_model(instance).noise, error), ROUNDING))
    growth = lattice.kerf / 2 / instance.size
    noise = min(max(error / 2, 2 * ROUNDING), max(TUNING.contact_noise) * instance.piece_size)
    return ErrorModel(noise, growth, scale=lattice.scale)


def poses_of(instance: Instance, lattice: Lattice, cover: Cover) -> list[Pose]:
    # The lattice scales the frame about (0, 0), and the instance about its own origin.
    shift = Pose(0, False, 1, (1 - lattice.scale) * instance.origin / instance.size)
    return [shift.carry(instance.pose(placement)) for placement in lattice.placements(cover)]


def cover_slice(work: Work, subtree: Subtree) -> Slice:
    """One task's share of a search, up to its first cover."""
    done = subtree.advance(
        Limits(COVER_NODES * TUNING.slice_nodes, work.meter.remaining.seconds), 1
    )
    work.spend(done.work.nodes // COVER_NODES)
    return done
