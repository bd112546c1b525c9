"""`bench`."""

from __future__ import annotations

import csv as csv_files
import io
import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from polypuzzle.cli import options, stages
from polypuzzle.cli.console import note, say, stoppable
from polypuzzle.report import words

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from polypuzzle.model import Puzzle

Row = dict[str, str]
Task = tuple[str, "Puzzle"]

SHOWN = {"puzzle": 6, "pieces": 6, "placed": 6, "status": 10, "stage": 9, "nodes": 10, "seconds": 8}
COLUMNS = [*SHOWN, "solved", "strategy", "reason"]
PART = re.compile(r"[-_ ](frame|pieces?)[-_ ]?\d*$", re.IGNORECASE)
PAGE = re.compile(r"-\d\d+$")  # as `generate` numbers the scans of a large jigsaw


def bench(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A folder of puzzles.")],
    csv: Annotated[
        str | None,
        typer.Option(metavar="PATH|-", help="Write the table as CSV, again after each puzzle."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep the CSV's rows, and run only what it lacks.")
    ] = False,
    strategy: options.StrategyOption = options.Strategy.auto,
    time_limit: options.TimeLimit = 60,
    node_limit: options.NodeLimit = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Solve every puzzle in a folder, and tabulate the work.

    Each puzzle gets one core. Files named NAME-frame and NAME-pieces, or NAME-frame and the scans
    NAME-01, NAME-02 and so on, are one puzzle.
    Exit status: 0 if all are solved, 1 if not.
    """
    from backtrack.parallel import cores, open_executor
    from polypuzzle import api
    from polypuzzle.model import Status
    from polypuzzle.report import terminal

    ledger = None if csv == "-" else csv
    if resume and not ledger:
        raise api.InputError("--resume needs --csv PATH, the file of the run to go on with.")
    puzzles = _puzzles(Path(folder))
    stages.check_outputs([(csv, ())], [file for files in puzzles.values() for file in files])
    rows = _read_csv(ledger) if resume and ledger and Path(ledger).exists() else {}
    keys = {name: (_cell(name), strategy.value) for name in puzzles}
    done = {key for key, row in rows.items() if row["status"] in get_args(Status)}
    todo = {name: files for name, files in puzzles.items() if keys[name] not in done}
    widths = [max(len(name) for name in [*puzzles, "puzzle"]), *list(SHOWN.values())[1:]]

    def show(line: str) -> None:
        if csv == "-":
            note(line)
        elif not say(line) and not ledger:
            raise typer.Exit

    solve = partial(_solve, strategy=strategy.value, time_limit=time_limit, node_limit=node_limit)
    with open_executor(jobs or cores(), scheduler) as executor:
        show(terminal.row(list(SHOWN), widths))
        try:
            with (
                stoppable(),
                stages.compiling_noted(),
                closing(_run(executor, solve, todo)) as outcomes,
            ):
                for row in outcomes:
                    row = dict.fromkeys(COLUMNS, "") | row | {"strategy": strategy.value}
                    rows[keys[row["puzzle"]]] = {name: _cell(row[name]) for name in COLUMNS}
                    if ledger:
                        stages.write(ledger, _csv(rows))
                    show(terminal.row([row[name] for name in SHOWN], widths))
        finally:
            ran = [rows[key] for key in keys.values() if key in rows]
            solved = sum(row["status"] == "solved" for row in ran)
            seconds = sum(float(row["seconds"] or 0) for row in ran)
            rest = f"; {len(puzzles) - len(ran):,} not run" if len(ran) < len(puzzles) else ""
            show(f"Solved {solved:,} of {len(ran):,}, in {seconds:.2f} s of search{rest}.")
            if csv == "-":
                stages.write(csv, _csv(rows))
    raise typer.Exit(0 if solved == len(puzzles) else 1)


def _puzzles(folder: Path) -> dict[str, list[str]]:
    """The files of each puzzle in `folder`, by the puzzle's name."""
    from polypuzzle import api, loading

    groups, paths = defaultdict(list), sorted(folder.iterdir())
    names = {path.name for path in paths}
    for path in paths:
        readable = loading.is_picture(path) or path.suffix.lower() in api.PUZZLE_SUFFIXES
        if not (readable and path.is_file()) or path.name.startswith("."):
            continue
        if path.suffix.lower() == ".json" and _holds_no_puzzle(path):
            note(f"{path}: skipped, as it is not a puzzle.")
        else:
            groups[_puzzle_name(path, names)].append(path)
    if not groups:
        raise api.InputError(f"{folder}: holds no puzzles. Make some with generate --count.")
    return {name: list(map(str, files)) for name, files in groups.items()}


def _puzzle_name(path: Path, beside: set[str]) -> str:
    """`beside` are the names of the files in its folder."""
    from polypuzzle import loading

    if page := PAGE.search(path.stem):
        whole = path.stem[: page.start()]
        if f"{whole}-frame{path.suffix}" in beside and loading.is_picture(path):
            return whole
    return PART.sub("", path.stem) if PART.search(path.stem) else path.name


def _holds_no_puzzle(path: Path) -> bool:
    """True of sound JSON that is something else, such as a solution. A broken file gets its row."""
    from polypuzzle.files import read_text

    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError):
        return False
    return not (isinstance(data, dict) and {"frame", "pieces"} & data.keys())


def _run(
    executor: Executor, solve: Callable[[Task], Row], puzzles: Mapping[str, list[str]]
) -> Generator[Row, None, None]:
    """A row for each puzzle as it finishes. Files are read here, as workers may not see them."""
    from backtrack import Limits, Meter
    from backtrack.parallel import run_tasks, worker_count
    from polypuzzle.model import InputError

    width, unread = worker_count(executor), deque(puzzles)
    tasks: deque[Task] = deque()

    def read_ahead() -> Generator[Row, None, None]:
        while unread and len(tasks) < width:
            name = unread.popleft()
            try:
                tasks.append((name, stages.read_whole(puzzles[name], [], need_frame=None)))
            except InputError as error:
                note(str(error))
                yield _failed(name, error)

    yield from read_ahead()
    with closing(run_tasks(executor, solve, tasks, Meter(Limits()), width)) as outcomes:
        for _, row in outcomes:
            yield row
            yield from read_ahead()


def _solve(task: Task, **how: Any) -> Row:
    from polypuzzle import api

    name, puzzle = task
    try:
        result = api.solve(puzzle, jobs=1, **how)
    except api.InputError as error:
        return _failed(name, error)
    return {
        "puzzle": name,
        "pieces": str(len(puzzle.pieces)),
        "placed": str(len(result.placements)),
        "status": result.status,
        "stage": result.stage,
        "nodes": str(result.nodes),
        "seconds": f"{result.seconds['search']:.4f}",
        "solved": str(int(result.status == "solved")),
        "reason": result.reason,
    }


def _failed(name: str, error: Exception) -> Row:
    return {"puzzle": name, "status": "error", "solved": "0", "reason": str(error)}


def _cell(text: str) -> str:
    """`text` in a form that no spreadsheet takes for a formula."""
    text = words.plain(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@", "'")) else text


def _csv(rows: Mapping[tuple[str, str], Row]) -> bytes:
    text = io.StringIO()
    writer = csv_files.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows[key] for key in sorted(rows))
    return text.getvalue().encode()


def _read_csv(path: str) -> dict[tuple[str, str], Row]:
    from polypuzzle.files import read_text
    from polypuzzle.model import InputError

    rows = {}
    try:
        header, *lines = filter(any, csv_files.reader(io.StringIO(read_text(path), newline="")))
        if header != COLUMNS:
            raise ValueError
        for line in lines:
            row = dict(zip(COLUMNS, line, strict=True))
            float(row["seconds"] or 0)
            rows[row["puzzle"], row["strategy"]] = row
    except (ValueError, csv_files.Error):
        raise InputError(f"{path}: not a table as bench wrote it. Name another file.") from None
    return rows
