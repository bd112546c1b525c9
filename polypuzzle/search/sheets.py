"""Packing onto as few sheets as will do, as onto one strip that is made ever shorter.

Plain rows give a first nest. Then `pack` is asked, again and again, for a somewhat shorter one.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat, takewhile
from typing import Any

import numpy as np
import shapely

from backtrack import Limits, Meter
from polypuzzle.layout import in_rows
from polypuzzle.model import InputError, Piece, Placement, Point, Puzzle, Result, Shape, Tally
from polypuzzle.search.pack_goal import TOUCHING
from polypuzzle.search.packing import check_packing, pack
from polypuzzle.search.solve import Progress, check
from polypuzzle.search.verdict.results import checked, named
from polypuzzle.search.verdict.unsolved import STOPS
from polypuzzle.verify import loosest_tolerance, size

GAP = 0.1  # of a sheet's width, between sheets as they lie side by side
FIRST_STEP = 0.3  # of the length that is waste: a try takes this off, and half as much on failing
LAST_STEP = 0.005  # of a sheet's length: an offcut that is so much longer is no more use
EFFORT, PIECE_EFFORT = 3000, 300  # work for a try, and for each piece: 0.2 s and 0.02 s
PERSISTENCE = 1.5  # times as much after each failure
HOPE = 0.08  # of the nest's length: if that would save a sheet, it is worth all the time left

Sheet = list[Placement]  # in the coordinates of the first sheet


def pack_sheets(
    puzzle: Puzzle,
    sheet: Point,
    *,
    margin: float = 0.0,
    time_limit: float | None = 60.0,
    node_limit: int | None = None,
    progress: Progress | None = None,
    **how: Any,
) -> Result:
    """The result's frame is the sheets, side by side. `how` is as for `pack`."""
    if not all(0 < side < math.inf for side in sheet):
        raise InputError("a sheet's width and height must be more than 0")
    puzzle = replace(puzzle, frame=(Shape.of(shapely.box(0, 0, *sheet)),), placed=())
    check_packing(puzzle, how.get("spacing", 0.0), margin, how.get("tolerance"))
    if 2 * margin >= min(sheet):
        raise InputError(f"a margin of {margin:g} leaves no room for any piece")
    if how.get("spacing", 0.0) > max(sheet):
        raise InputError("the spacing is more than the sheet's length")
    check(puzzle, how.get("tolerance"), None)
    strip = _Strip(puzzle, sheet, margin, Meter(Limits(node_limit, time_limit)), progress, how)
    with strip.meter:
        strip.place_the_rest()
        strip.shorten()
        while strip.save_a_sheet():
            strip.shorten()
    return strip.result()


class _Strip:
    """The sheets end to end, less their margins. `best` always has passed `verify`."""

    def __init__(
        self,
        puzzle: Puzzle,
        sheet: Point,
        margin: float,
        meter: Meter,
        progress: Progress | None,
        how: dict[str, Any],
    ) -> None:
        self.puzzle, self.sheet, self.margin, self.meter = puzzle, sheet, margin, meter
        self.progress, self.how, self.spacing = progress, how, how.get("spacing", 0.0)
        self.axis, self.long = int(sheet[1] > sheet[0]), max(sheet) - 2 * margin
        self.pitch = sheet[0] + max(GAP * sheet[0], self.spacing)
        self.effort = float(EFFORT + PIECE_EFFORT * len(puzzle.pieces))
        self.tallies = defaultdict[str, np.ndarray](lambda: np.zeros(3, int))
        self.too_large: list[str] = []
        self.sheets: list[Sheet] = []
        self.best = Result("partial", puzzle, (), packed=True, spacing=self.spacing, margin=margin)
        rows = in_rows(puzzle.pieces, repeat(self._room(0, self.long)), self.spacing)
        self._accept(list(takewhile(bool, rows)), replace(self.best, method="rows"))

    def place_the_rest(self) -> None:
        """A piece that no row holds may still fit askew. It gets a sheet to itself, for now."""
        copies, extra, found = defaultdict[Shape, list[Piece]](list), [], self.best
        unplaced = set(self.best.unplaced)
        for piece in self.puzzle.pieces:
            if piece.id in unplaced:
                copies[piece.shape].append(piece)
        for pieces in copies.values():
            alone = self._pack(pieces[:1], [self._room(0, self.long)], (), 10 * EFFORT)
            self.too_large += [piece.id for piece in pieces if alone.status == "impossible"]
            extra += [[replace(each, piece=p.id)] for each in alone.placements for p in pieces]
            found = alone if alone.placements else found
        if extra:
            self._accept(self.sheets + extra, found)

    def shorten(self) -> None:
        step = FIRST_STEP
        while (cut := step * (self.length - self.least)) > LAST_STEP * self.long:
            if not self.meter.add(0):
                break
            if not self._fit(self.length - cut, self.effort):
                step, self.effort = step / 2, self.effort * PERSISTENCE

    def save_a_sheet(self) -> bool:
        length = (len(self.sheets) - 1) * self.long
        if length < self.least or length <= 0 or not self.meter.add(0):
            return False
        return self._fit(length, math.inf if length > (1 - HOPE) * self.length else self.effort)

    def result(self) -> Result:
        spent, result = self.meter.statistics, self.best
        if names := self.too_large:
            reason = f"{named(names)} {'is' if len(names) == 1 else 'are'} too large for the sheet"
            result = replace(result, status="impossible", cause="no-room", reason=reason)
        elif result.unplaced:
            cause = self.meter.stopped or "no-room"
            reason = STOPS.get(cause, "no way was found to fit the rest on a sheet")
            result = replace(result, cause=cause, reason=reason)
        if self.sheets:
            offcut = list(self.sheet)
            offcut[self.axis] = max(0, self.margin - self.length + len(self.sheets) * self.long)
            sheets = f"{len(self.sheets):,} sheet{'s' * (len(self.sheets) > 1)}"
            left = f"{offcut[0]:.4g} × {offcut[1]:.4g} {result.puzzle.unit or ''}".strip()
            taken = f"{result.reason}; the rest take " if result.reason else ""
            result = replace(result, reason=f"{taken}{sheets}, with an offcut of {left}")
        self._report(0, 0, 0)
        methods = tuple(Tally(name, *counts.tolist()) for name, counts in self.tallies.items())
        return replace(
            result, nodes=spent.nodes, seconds={"search": spent.seconds}, methods=methods
        )

    def _fit(self, length: float, effort: float) -> bool:
        """Go on from the best nest, less the pieces that lie past `length`."""
        count = math.ceil(length / self.long - TOUCHING)
        last = length - (count - 1) * self.long
        rooms = [self._room(number, self.long) for number in range(count - 1)]
        kept = [
            *self.sheets[: count - 1],
            [p for p in self.sheets[count - 1] if self._end(p) <= last],
        ]
        placed = {placement.piece for placement in self.best.placements}
        pieces = [piece for piece in self.puzzle.pieces if piece.id in placed]
        found = self._pack(pieces, [*rooms, self._room(count - 1, last)], self._laid(kept), effort)
        if found.status != "solved":
            return False
        sheets = defaultdict[int, Sheet](list)
        for each in found.placements:
            number = int(each.polygon(self.puzzle.shapes[each.piece]).centroid.x // self.pitch)
            sheets[number].append(self._shifted(each, -number))
        return self._accept(list(sheets.values()), found)

    def _pack(
        self,
        pieces: Sequence[Piece],
        rooms: Sequence[shapely.Polygon],
        start: Sequence[Placement],
        effort: float,
    ) -> Result:
        left, allowed = self.meter.remaining, self.how.get("tolerance")
        puzzle = replace(self.puzzle, frame=tuple(map(Shape.of, rooms)), pieces=tuple(pieces))
        how = dict(self.how)
        how["tolerance"] = allowed and min(allowed, loosest_tolerance(puzzle))
        found = pack(
            puzzle,
            start=start,
            time_limit=0 if self.meter.stopped else left.seconds,
            node_limit=left.nodes,
            progress=self._report,
            effort=effort,
            **how,
        )
        self.meter.add(found.nodes)
        if found.cause == "interrupt":
            self.meter.stop("interrupt")
        for tally in found.methods:
            self.tallies[tally.method] += (tally.tasks, tally.nodes, tally.wins)
        return found

    def _accept(self, sheets: list[Sheet], found: Result) -> bool:
        """Make these the best, with the sheet that leaves the longest offcut last."""
        sheets = sorted(sheets, key=lambda sheet: -max(map(self._end, sheet)))
        edges = (self._box(number, 0, self.sheet) for number in range(max(len(sheets), 1)))
        puzzle = replace(self.puzzle, frame=tuple(map(Shape.of, edges)))
        placed = {each.piece: each for each in self._laid(sheets)}
        claim = replace(
            self.best,
            status="solved" if len(placed) == len(puzzle.pieces) else "partial",
            puzzle=puzzle,
            placements=tuple(placed[name] for name in puzzle.shapes if name in placed),
            tolerance=min(max(found.tolerance, TOUCHING * size(puzzle)), loosest_tolerance(puzzle)),
            method=found.method,
            stage=found.stage,
        )
        if result := checked(claim):
            self.best, self.sheets = result, sheets
        return bool(result)

    @property
    def length(self) -> float:
        if not self.sheets:
            return 0.0
        return (len(self.sheets) - 1) * self.long + max(map(self._end, self.sheets[-1]))

    @property
    def least(self) -> float:
        """The length that the pieces take by area, each with a thin band for its spacing."""
        pieces = [self.puzzle.shapes[each.piece].polygon for each in self.best.placements]
        area = shapely.area(shapely.buffer(pieces, self.spacing / 2, quad_segs=1)).sum()
        width = min(self.sheet) - 2 * self.margin + self.spacing
        return max(0.0, float(area) / width - self.spacing * len(self.sheets))

    def _end(self, placement: Placement) -> float:
        """How far along its sheet a piece reaches."""
        outline = placement.move(self.puzzle.shapes[placement.piece].outline)
        return max(corner[self.axis] for corner in outline) - self.margin

    def _room(self, number: int, length: float) -> shapely.Polygon:
        """The first `length` of a sheet, within its margin."""
        ends = [side - self.margin for side in self.sheet]
        ends[self.axis] = self.margin + length
        return self._box(number, self.margin, ends)

    def _box(self, number: int, start: float, ends: Sequence[float]) -> shapely.Polygon:
        left = number * self.pitch
        return shapely.box(left + start, start, left + ends[0], ends[1])

    def _laid(self, sheets: Sequence[Sheet]) -> list[Placement]:
        return [
            self._shifted(each, number) for number, sheet in enumerate(sheets) for each in sheet
        ]

    def _shifted(self, placement: Placement, sheets: int) -> Placement:
        x, y = placement.translation
        return replace(placement, translation=(x + sheets * self.pitch, y))

    def _report(self, _placed: int, _total: int, nodes: int) -> None:
        if self.progress:
            nodes += self.meter.statistics.nodes
            self.progress(len(self.best.placements), len(self.puzzle.pieces), nodes)
