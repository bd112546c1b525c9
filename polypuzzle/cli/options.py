"""The arguments and options that several commands share."""

import math
import re
from enum import StrEnum
from typing import Annotated, Any

import typer


class Strategy(StrEnum):
    auto = "auto"
    greedy = "greedy"
    backtrack = "backtrack"


class Most(StrEnum):
    pieces = "pieces"
    area = "area"


def points(texts: list[str] | None, option: str = "--leave") -> list[tuple[float, float]]:
    """The points that an option names."""
    found = []
    for text in texts or ():
        try:
            x, y = map(float, text.strip("()[] ").split(","))
        except ValueError:
            raise typer.BadParameter(
                f"{text!r} is not a point. Write it as 30,12.5.", param_hint=option
            ) from None
        found.append((x, y))
    return found


def pairs(texts: list[str] | None, option: str) -> list[tuple[str, str]]:
    """The pairs of pieces that an option names."""
    found = []
    for text in texts or ():
        one, *others = (name.strip() for name in text.split(","))
        if len(others) != 1 or one in ("", *others):
            raise typer.BadParameter(f"{text!r} is not two pieces, as 12,47 is.", param_hint=option)
        found.append((one, others[0]))
    return found


def size(text: str, option: str) -> tuple[tuple[float, float], str | None]:
    """A width and a height, and their unit if one follows."""
    unit = r"\s*(mm|cm|m|in|pt)?\s*"
    match = re.fullmatch(rf"\s*(\d*\.?\d+|\d+\.){unit}[x×]\s*(\d*\.?\d+|\d+\.){unit}", text.lower())
    if not match or match[2] not in (None, match[4]):
        raise typer.BadParameter("write it as in 240x180, or 20x12in.", param_hint=option)
    return (float(match[1]), float(match[3])), match[4]


def grid(text: str | None) -> tuple[int, int] | None:
    """The columns and rows that --tiles names."""
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", text)):
        raise typer.BadParameter("write columns and rows, as in 27x20.", param_hint="--tiles")
    return int(match[1]), int(match[2])


def _quarters(degrees: int) -> int:
    if degrees % 90:
        raise typer.BadParameter("it is a number of quarters: 90, 180 or 270.")
    return degrees


def counts(texts: list[str] | None) -> dict[str, int]:
    """What --copies asks of each file or piece, and under "" of all the others."""
    found = {}
    for text in texts or ():
        name, _, count = text.rpartition("=")
        if not re.fullmatch(r"[1-9][0-9]{0,8}", count.strip()):
            raise typer.BadParameter(
                f"{text!r} is no count from 1 up. Write it as in 4, or lid.svg=4.",
                param_hint="--copies",
            )
        found[name] = int(count)
    return found


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a finite number.")
    return value


def amount(metavar: str, help: str) -> Any:
    """An option that takes a finite number, zero or more."""
    return typer.Option(min=0, callback=_finite, metavar=metavar, help=help)


def output(help: str) -> Any:
    return typer.Option("--output", "-o", metavar="PATH", help=help)


Files = Annotated[
    list[str],
    typer.Argument(metavar="FILE...", help="Pictures, drawings, JSON or text: one puzzle in all."),
]
ResultFile = Annotated[
    str, typer.Argument(metavar="RESULT", help="A file from solve or pack --json.")
]
Frames = Annotated[
    list[str] | None,
    typer.Option("--frame", metavar="FILE", help="A file that holds the frame, to settle a doubt."),
]
Drop = Annotated[
    list[str] | None,
    typer.Option("--drop", metavar="3,7", help="Leave out these pieces, by number or id."),
]
Cut = Annotated[
    list[str] | None,
    typer.Option(
        "--cut",
        metavar="COLOUR|LAYER",
        help="The lines of a drawing that are cuts. May be repeated.  [default: from the drawing]",
    ),
]
Unit = Annotated[
    str | None,
    typer.Option("--unit", metavar="mm|cm|m|in|pt", help="The unit of a file that names none."),
]
Beam = Annotated[
    float, amount("MM", "In a cut file, allow for a beam this wide, so that the pieces fit snugly.")
]
Numbers = Annotated[
    bool, typer.Option("--numbers", help="In a cut file, engrave each piece's number.")
]
Base = Annotated[bool, typer.Option("--base", help="In a cut file, add a base for the tray.")]
Border = Annotated[
    float | None,
    amount("MM", "In a cut file, the width of the board's rim.  [default: 8% of the frame]"),
]
NoFrame = Annotated[bool, typer.Option("--no-frame", help="Ignore any frame, and join the pieces.")]
Json = Annotated[
    str | None,
    typer.Option("--json", metavar="PATH|-", help="Write JSON; with -, to standard output alone."),
]
Reports = Annotated[
    list[str] | None,
    typer.Option(
        "--report",
        metavar="PATH",
        help="Draw the answer: .png, .svg, .pdf, a step-by-step .html guide, or a .gif. "
        "May be repeated.",
    ),
]
Tiles = Annotated[
    str | None,
    typer.Option(metavar="COLUMNSxROWS", help="Take one picture as a grid of shuffled tiles."),
]
Picture = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="The finished picture: a photo of the box, or the artwork."),
]
Finished = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="Write the finished picture alone, at full size: .png."),
]
Turn = Annotated[
    int,
    typer.Option(
        callback=_quarters, metavar="90|180|270", help="Turn the finished picture clockwise."
    ),
]
Leave = Annotated[
    list[str] | None,
    typer.Option(
        "--leave",
        metavar="X,Y",
        help="Keep the cell at this point of the frame open, as on a calendar. May be repeated.",
    ),
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show the work and wins of each method.")]
Flip = Annotated[
    bool | None,
    typer.Option(
        "--flip/--no-flip",
        help="Whether pieces may be turned over.  [default: as the file says, or else they may]",
        show_default=False,
    ),
]
StrategyOption = Annotated[
    Strategy, typer.Option("--strategy", help="For polygons: auto runs greedy, then backtracks.")
]
TimeLimit = Annotated[float, amount("SECONDS", "Stop the search then, with the best so far.")]
NodeLimit = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="Stop after so many nodes, with the same result each time."
    ),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Cores to use.  [default: all]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
