"""A result as lines for the terminal."""

import math
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from polypuzzle.model import Candidate, Puzzle, Result
from polypuzzle.report import words
from polypuzzle.report.steps import turns
from polypuzzle.truth import Comparison

MOST_NAMES = 50
ADVICE_TO_PACK = "If the pieces need not fill the frame, use pack."


def summary(result: Result) -> list[str]:
    result = words.without_lone_pieces(result)
    unsure = [f"{_pair(j.pieces)} ({words.odds(j)})" for j in words.unsure_joints(result)]
    times = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in result.seconds.items())
    finder = result.method or result.stage
    facts = {
        "Note" if result.status == "solved" else "Why": result.reason,
        "Advice": ADVICE_TO_PACK if result.cause == "room-to-spare" else "",
        "Unsure": words.listing(unsure, MOST_NAMES),
        "Left over": words.listing(result.unplaced, MOST_NAMES),
        "Left open": words.left_open(result),
        "Fit": words.fit(result) if result.placements else "",
        "Search": f"{finder}, {words.count(result.nodes, 'node')}" if finder else "",
        "Time": times,
    }
    return [words.headline(result), *(f"  {name:10}{text}" for name, text in facts.items() if text)]


def joints(found: Comparison, result: Result) -> list[str]:
    """The share of the true joints that `result` made, and each wrong one."""
    claims = {frozenset(joint.pieces): joint for joint in result.joints}
    lines = [
        f"Made {len(found.right):,} of {words.count(found.true, 'true joint')} "
        f"({math.floor(1000 * found.share) / 10:.1f}%), and "
        f"{words.count(len(found.wrong), 'wrong one')}{':' if found.wrong else '.'}"
    ]
    for pair in found.wrong:
        claim = claims.get(frozenset(pair))
        lines.append(f"  {_pair(pair)}" + (f" (given as {words.odds(claim)})" if claim else ""))
    return lines


def candidates(puzzle: Puzzle, found: Sequence[Candidate], places: bool) -> list[str]:
    """A table of the answers to a question, with the pixel to look at for each."""
    from polypuzzle.report.candidates import lights

    if not found:
        return [words.NO_PLACE if places else words.NOTHING_FITS]
    spots = {}
    for light in (each for each in lights(puzzle, found, places) if not each.is_seam):
        # A place beside a piece at the photo's edge may lie beyond that edge.
        x, y = light.rings[0].mean(axis=0).clip(0, [side - 1 for side in light.size])
        spots[light.rank] = f"{Path(light.path).name}:{x:.0f},{y:.0f}"
    rows = [
        [str(rank), each.piece, each.beside or "-", words.odds(each), spots.get(rank, "")]
        for rank, each in enumerate(found, 1)
    ]
    heading = ("Goes at" if places else "Lies at") * bool(spots)
    return _table([["", "Piece", "Beside", "Probability", heading], *rows])


def _pair(pieces: tuple[str, str]) -> str:
    return " with ".join(pieces)


def methods(result: Result) -> list[str]:
    """A table of the work and the wins of each method of the search."""
    tallies = sorted(result.methods, key=lambda tally: -tally.nodes)
    rows = [[t.method, *(f"{count:,}" for count in (t.tasks, t.nodes, t.wins))] for t in tallies]
    return _table([["Method", "Tasks", "Nodes", "Wins"], *rows]) if rows else []


def placements(result: Result) -> list[str]:
    """A table of how each piece is flipped and turned, and where its centre lands."""
    result = words.without_lone_pieces(result)
    puzzle, turn = result.puzzle, turns(result)
    side = math.sqrt(sum(shape.polygon.area for shape in puzzle.shapes.values()))
    decimals = max(0, 3 - math.floor(math.log10(side)))
    unit = f" ({puzzle.unit})" if puzzle.unit else ""
    placed = {placement.piece: placement for placement in result.placements}
    rows = [["Piece", "Flip", "Turn clockwise", f"Centre x{unit}", f"Centre y{unit}"]]
    for name, shape in puzzle.shapes.items():
        if placement := placed.get(name):
            [centre] = placement.move(shape.polygon.centroid.coords)
            flip = "yes" if placement.flipped else "no"
            degrees = f"{round(turn[name], 1) % 360:.1f}°"
            rows.append([name, flip, degrees, *(f"{value:z.{decimals}f}" for value in centre)])
    return [*_table(rows), ""] if placed else []


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    rows = [[words.plain(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [row(cells, widths) for cells in rows]


def row(cells: Sequence[str], widths: Sequence[int]) -> str:
    """One line of a table: the first cell set left in its width, and the rest right."""
    gaps = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
    right = (gap + cell for gap, cell in zip(gaps[1:], cells[1:], strict=True))
    return "  ".join([cells[0] + gaps[0], *right]).rstrip()
