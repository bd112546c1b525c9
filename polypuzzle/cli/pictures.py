"""`extract` and `sheet`, for getting a puzzle out of pictures."""

from pathlib import Path
from typing import Annotated

import typer

from polypuzzle.cli import options, stages
from polypuzzle.cli.console import note, say, stoppable
from polypuzzle.report import words


def extract(
    files: options.Files,
    output: Annotated[
        str | None,
        options.output(".json, .txt, or a cut file: .svg, .dxf, .pdf.  [default: JSON, printed]"),
    ] = None,
    overlay: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Draw what was seen on the pictures: .png or .jpg."),
    ] = None,
    frame: options.Frames = None,
    no_frame: options.NoFrame = False,
    picture: options.Picture = None,
    tiles: options.Tiles = None,
    drop: options.Drop = None,
    cut: options.Cut = None,
    unit: options.Unit = None,
    beam: options.Beam = 0,
    numbers: options.Numbers = False,
    base: options.Base = False,
    border: options.Border = None,
) -> None:
    """Read a puzzle from pictures or drawings, without solving it."""
    from polypuzzle import api, images, loading
    from polypuzzle.formats import json_file

    frames, path = frame or [], None if output == "-" else output
    outputs = [(path, api.PUZZLE_SUFFIXES), (overlay, api.SCAN_SUFFIXES)]
    stages.check_outputs(outputs, [*files, *frames, *filter(None, [picture])])
    if overlay and (tiles or not any(map(loading.is_picture, files + frames))):
        raise api.InputError(f"{overlay}: there is no picture to draw on. Leave out --overlay.")
    to_cut_file = (path or "").lower().endswith(api.CUT_SUFFIXES)
    cutting = stages.cutting(beam, numbers, base, border, to_cut_file)
    need_frame = stages.frame_need(no_frame, bool(frames))
    try:
        puzzle, seen = stages.read(
            files,
            frames,
            need_frame,
            drop,
            cut,
            unit=unit,
            tiles=options.grid(tiles),
            picture=picture,
        )
    except api.InputError:
        if overlay:  # never more wanted than when the frame or the pieces were not found
            from polypuzzle.vision import overlay_of

            pixels = overlay_of(filter(loading.is_picture, frames + files))
            stages.write(overlay, images.encoded(pixels, Path(overlay).suffix))
        raise
    if overlay and seen:
        stages.write(overlay, images.encoded(seen.overlay(), Path(overlay).suffix))
    puzzle = loading.whole(puzzle, frames + files, need_frame)

    found = f"Found {words.count(len(puzzle.pieces), 'piece')}"
    if puzzle.frame:
        found += f" and a frame with {words.count(len(puzzle.frame), 'opening')}"
    elif not (no_frame or picture):
        found += " and no frame"
    if path:
        stages.save(puzzle, path, cutting=cutting)
        say(f"{found}.")
    else:
        stages.write("-", json_file.dump(json_file.puzzle_to_json(puzzle)))
        note(f"{found}.")


def sheet(
    output: Annotated[str, options.output(".pdf or .png.")] = "marker-sheet.pdf",
    paper: Annotated[str, typer.Option(metavar="a4|letter|a3", help="The paper's size.")] = "a4",
) -> None:
    """Make a marker sheet to photograph pieces on.

    It gives a photo its perspective and its millimetres.
    """
    from polypuzzle.vision import marker_sheet

    with stoppable():
        marker_sheet(output, paper)
    say(f"Wrote {output}. Print it at actual size (100%), and keep its markers in the photo.")
