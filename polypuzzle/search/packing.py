"""The search for a packing: the same loop as `solve`, with the goal and the methods for that."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import shapely

from backtrack import Limits, Meter
from polypuzzle.layout import in_rows
from polypuzzle.model import InputError, Most, Placement, Puzzle, Result, Shape
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.hypotheses import Hypotheses
from polypuzzle.search.methods import METHODS, Methods, packers, suited
from polypuzzle.search.pack_findings import PackFindings, Seed
from polypuzzle.search.pack_goal import Pack
from polypuzzle.search.portfolio import Portfolio
from polypuzzle.search.solve import Progress, check, run
from polypuzzle.search.verdict.accounts import Standard
from polypuzzle.verify import size

MOST_GROWTH = 0.05  # of a piece's size: pieces that need more to fill the frame are not matched


def pack(
    puzzle: Puzzle,
    *,
    most: Most = "pieces",
    spacing: float = 0.0,
    margin: float = 0.0,
    start: Sequence[Placement] = (),
    time_limit: float | None = 60.0,
    node_limit: int | None = None,
    tolerance: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
    methods: Methods | None = None,
    effort: float = math.inf,
) -> Result:
    """Put the pieces inside the frame. Whatever the result's status, it has passed `verify`.

    `effort` limits the work as `node_limit` does, but lets tasks run side by side.
    """
    check_packing(puzzle, spacing, margin, tolerance, start)
    whole, puzzle = puzzle, _inset(puzzle, margin)
    tries_rows = not (methods or start or puzzle.placed)
    methods = suited(methods or [*packers(), *_matching(puzzle)], puzzle)
    meter = Meter(Limits(node_limit, time_limit))
    check(puzzle, tolerance, None)
    instance = Instance(puzzle)
    instance.resizable = False  # a frame that may grow would hold anything
    hypotheses, standard = Hypotheses(Standard(instance)), Standard.given(instance, tolerance, None)
    goal = Pack(standard, hypotheses.noises, most, spacing / instance.size)
    findings = PackFindings(goal, hypotheses, effort)
    if tries_rows:
        rows = in_rows(puzzle.pieces, [opening.polygon for opening in puzzle.frame], spacing)
        plain = [instance.pose(placement) for row in rows for placement in row]
        findings.floor = goal.packing_of(plain, "rows") or goal.first
    if start and goal.candidates:
        poses = {each.piece: instance.pose(each) for each in (*start, *puzzle.placed)}
        findings.sow(Seed([*poses.values()], "", is_exact=True))
    portfolio = Portfolio(findings, methods)
    result = run(portfolio, meter, jobs, executor, progress)
    return replace(result, puzzle=whole, margin=margin) if margin else result


def _inset(puzzle: Puzzle, margin: float) -> Puzzle:
    if not margin:
        return puzzle
    room = shapely.union_all([opening.polygon for opening in puzzle.frame]).buffer(-margin)
    if room.is_empty:
        raise InputError(f"a margin of {margin:g} leaves no room for any piece")
    return replace(puzzle, frame=tuple(map(Shape.of, shapely.get_parts(room))))


def _matching(puzzle: Puzzle) -> Methods:
    """The methods that match outlines, if the pieces may have been cut from the frame."""
    pieces = [shapely.Polygon(shape.outline) for shape in puzzle.shapes.values()]
    areas, room = shapely.area(pieces), size(puzzle) ** 2
    growth = (room - areas.sum()) / shapely.length(pieces).sum()
    return METHODS if growth <= MOST_GROWTH * math.sqrt(areas.mean()) else ()


def check_packing(
    puzzle: Puzzle,
    spacing: float,
    margin: float,
    tolerance: float | None,
    start: Sequence[Placement] = (),
) -> None:
    if not puzzle.pieces:
        raise InputError("the puzzle has no pieces")
    if not puzzle.frame:
        raise InputError("the puzzle has no frame to pack the pieces into")
    if not puzzle.scale_known:
        raise InputError(
            "nothing ties the frame's scale to the pieces', so it is not known how much room they "
            "have. Put both in one picture, scan them, or photograph them on the marker sheet."
        )
    for name, length in (("spacing", spacing), ("margin", margin)):
        if not 0 <= length < math.inf:
            raise InputError(f"the {name} must be a length of 0 or more")
    if spacing and tolerance:
        raise InputError("pieces cannot both keep a spacing and overlap by a tolerance. Give one.")
    for placement in start:
        if placement.piece not in puzzle.shapes:
            raise InputError(f"the start names {placement.piece!r}, which is not a piece")
        if placement.flipped and not puzzle.flips:
            raise InputError(f"the start flips piece {placement.piece!r}, which the puzzle forbids")
