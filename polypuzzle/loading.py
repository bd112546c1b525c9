"""Pictures, drawings and text read together as one puzzle, through `vision` and `formats`."""

from __future__ import annotations

import filecmp
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import shapely

from polypuzzle import formats, images
from polypuzzle.files import PathLike, Warn, blame, warn_of_doubt
from polypuzzle.model import InputError, Picture, Puzzle, Shape
from polypuzzle.report import words

if TYPE_CHECKING:
    from polypuzzle.vision import Extraction

NUMBER = re.compile(r"[1-9][0-9]{0,8}")  # an id that counting in a picture could reach
MOST_CORNERS = 30  # of a polygon: a piece with more is curved
MOST_PARTS = 3  # of a silhouette at the pieces' own scale; more figures are more pieces


def read(
    paths: Sequence[PathLike],
    frames: Sequence[PathLike],
    need_frame: bool | None,
    *,
    drop: Sequence[str | int] = (),
    cut: Sequence[str] = (),
    unit: str | None = None,
    packing: bool = False,
    copies: int | Mapping[str, int] = 1,
    tiles: tuple[int, int] | None = None,
    picture: PathLike | None = None,
    warn: Warn = warn_of_doubt,
) -> tuple[Puzzle, Extraction | None]:
    """Whatever frame and pieces the files hold, and what was seen in those that are pictures.

    `need_frame` is None if there may be a frame or not. For `packing`, the pieces need not fill
    it. `copies` is a count for all pieces, or one for each file or id, and for the rest under "".
    `tiles` is the columns and rows that one picture is cut into. `picture` is the finished one,
    which takes the place of a frame. It may be among the `paths`, as in `*.jpg --picture box.jpg`.
    """
    if picture and frames:
        raise InputError(f"{picture}: the finished picture takes the place of a frame. Give one.")
    if picture:
        if not is_picture(picture):
            raise InputError(f"{picture}: the finished picture must be one of {images.KINDS}.")
        images.page_numbers(picture)  # a file that cannot be read is named before the long work
        if paths and not (paths := _each_once(paths, but=[picture])):
            raise InputError(f"{picture}: this is the finished picture. Add those of the pieces.")
        need_frame = False
    # In the order in which pieces are named. The paths may hold a frame: `*.png --frame f.png`.
    files = [os.fspath(path) for path in _each_once([*_each_once(frames, but=paths), *paths])]
    if not files:
        raise InputError("no file was given. Name the puzzle's files.")
    others = _each_once(files, but=frames)
    frames = [file for file in files if file not in others]
    shot = list(filter(is_picture, files))
    shot_frames = [file for file in frames if file in shot]
    drawn = [[file for file in group if file not in shot] for group in (others, frames)]
    if (cut or unit) and not any(drawn):
        raise InputError(f"{_names(files)}: --cut and --unit do not apply to pictures.")
    has_frame = not (packing and (shot_frames or need_frame is False))
    own = dict(formats.read_parts(drawn[0], drawn[1], cut, unit, warn, packing, has_frame))
    seen, parts = None, []
    if tiles:
        from polypuzzle.vision.tiles import read_tiles

        if frames or [*shot] != files[:1] or files[1:]:
            raise InputError(f"{_names(files)}: --tiles takes one picture, and no other file.")
        parts.append((files[0], read_tiles(files[0], *tiles, warn)))
    elif shot:
        from polypuzzle.vision import extract
        from polypuzzle.vision.overlaps import seen_once
        from polypuzzle.vision.prints import with_prints

        seen = extract(
            shot,
            shot_frames,
            need_frame=False if own else need_frame,
            numbers_taken=_numbers_taken(files, own),
        )
        if own and _is_silhouette(seen.puzzle, list(own.values()), need_frame):
            seen = extract([], shot, need_frame=False)
        for doubt in seen.doubts:
            warn(doubt.message)
        parts.append(_part(seen_once(with_prints(seen.puzzle, warn), warn), shot, frames))
    if own:
        own |= _named_apart(files, own, seen.puzzle.pictures if seen else ())
        parts.insert(0, _part(formats.combine(list(own.items())), list(own), frames))
    _warn_of_copies(others, warn)
    puzzle = _combine(parts, seen.believable_cover) if seen and own else parts[0][1]
    with blame(_names(files)):
        puzzle = formats.without_pieces(puzzle, map(str, drop)) if drop else puzzle
        puzzle = _copied(puzzle, own, copies) if copies not in (1, {}) else puzzle
    for file in (f for f in own if own[f].reference and not (picture or puzzle.reference)):
        warn(f"{file}: beside other files, its finished picture is not used unless it is named.")
    return with_picture(puzzle, picture, warn) if picture and puzzle.pieces else puzzle, seen


def with_picture(puzzle: Puzzle, picture: PathLike, warn: Warn = warn_of_doubt) -> Puzzle:
    """The puzzle with the places of its pieces in the finished picture, and with no frame."""
    from polypuzzle.vision.reference import with_reference

    if puzzle.placed or any(each.openings for each in puzzle.pictures):
        warn(f"{picture}: it takes the place of the frame, and of pieces that were placed there.")
    return with_reference(replace(formats.without_frame(puzzle), placed=()), os.fspath(picture))


def _copied(puzzle: Puzzle, own: Mapping[str, Puzzle], copies: int | Mapping[str, int]) -> Puzzle:
    """A piece's own count goes before its file's, and that before the count for all."""
    copies = {"": copies} if isinstance(copies, int) else copies
    by_file = defaultdict[str, list[str]](list)
    for file, ids in (
        *((file, part.shapes) for file, part in own.items()),
        *((picture.path, picture.pieces) for picture in puzzle.pictures),
    ):
        by_file[os.path.realpath(file)] += ids
    counts = dict.fromkeys(puzzle.shapes, copies.get("", 1))
    for name in sorted(filter(None, copies), key=lambda name: str(name) in puzzle.shapes):
        named = [str(name)] if str(name) in counts else by_file[os.path.realpath(str(name))]
        if not named:
            raise InputError(
                f"{name!r} is to have copies, but is no piece and no file of pieces. The pieces "
                f"are {words.listing(list(puzzle.shapes), 4) or 'none'}."
            )
        counts |= dict.fromkeys(named, copies[name])
    return formats.with_copies(puzzle, counts)


def _numbers_taken(files: Sequence[str], own: Mapping[str, Puzzle]) -> dict[str, int]:
    """For each file, the highest number that is an id in the drawings and texts up to it."""

    def highest(file: str) -> int:
        ids = own[file].shapes if file in own else ()
        return max((int(name) for name in ids if NUMBER.fullmatch(name)), default=0)

    return dict(zip(files, accumulate(map(highest, files), max), strict=True))


def _named_apart(
    files: Sequence[str], own: Mapping[str, Puzzle], pictures: Sequence[Picture]
) -> dict[str, Puzzle]:
    """The puzzles of the drawings and texts, with no id that an earlier file of any kind has."""
    named, taken = {}, set[str]()
    for file in files:
        if file in own:
            named[file] = formats.named_apart(own[file], file, taken)
            taken.update(named[file].shapes)
        taken.update(name for each in pictures if each.path == file for name in each.pieces)
    return named


def _is_silhouette(seen: Puzzle, others: Sequence[Puzzle], need_frame: bool | None) -> bool:
    """Whether what pictures show is the figure that the pieces of other files are to make."""
    if any(puzzle.frame for puzzle in (seen, *others)) or need_frame is False:
        return False
    if need_frame:
        return True
    scanned = [ring for each in others for p in each.pictures for ring in p.pieces.values()]
    if 2 * sum(len(ring) > MOST_CORNERS for ring in scanned) > len(scanned):
        return False  # curved pieces that were scanned come with no silhouette
    is_tied = seen.unit != "px" and any(puzzle.unit not in (None, "px") for puzzle in others)
    return len(seen.pieces) <= MOST_PARTS or not is_tied


def _part(puzzle: Puzzle, files: list[str], frames: Sequence[PathLike]) -> tuple[str, Puzzle]:
    """What some files hold, under their names. A frame that is named elsewhere replaces theirs."""
    is_replaced = frames and not any(file in frames for file in files)
    return _names(files), formats.without_frame(puzzle) if is_replaced else puzzle


def _warn_of_copies(paths: Sequence[PathLike], warn: Warn) -> None:
    """A copy may be meant, for two of each piece, or be a stray that `*.jpg` took in."""
    by_size = defaultdict[int, list[PathLike]](list)
    for path in filter(os.path.isfile, paths):
        others = by_size[os.path.getsize(path)]
        if first := next((each for each in others if filecmp.cmp(each, path, False)), None):
            warn(f"{path}: it is a copy of {first}, so its pieces are there twice.")
        else:
            others.append(path)


def _combine(parts: Sequence[tuple[str, Puzzle]], believable_cover: tuple[float, float]) -> Puzzle:
    """Drawings and pictures as one puzzle, though they may share no unit."""
    (_, drawn), (_, seen) = parts
    mixed = (drawn.pieces and seen.pieces) or (drawn.frame and seen.frame)
    if drawn.unit not in (None, "px") and seen.unit != "px" and seen.scale_known:
        puzzle, (least, most) = formats.combine(parts), believable_cover
        if mixed or not (puzzle.frame and puzzle.pieces) or least < _cover(puzzle) < most:
            return puzzle
    elif mixed:
        raise InputError(
            f"{parts[1][0]}: nothing ties the pictures' scale to that of {parts[0][0]}. Scan them, "
            "or photograph them on the marker sheet, and give the drawing a unit."
        )
    puzzle = formats.combine([(name, replace(part, unit=None)) for name, part in parts])
    scale = math.sqrt(_cover(puzzle)) if puzzle.frame and puzzle.pieces else 1
    fitted = (shapely.transform(opening.polygon, lambda xy: xy * scale) for opening in puzzle.frame)
    unit = (drawn if drawn.pieces else seen).unit
    return replace(puzzle, frame=tuple(map(Shape.of, fitted)), unit=unit, scale_known=False)


def _cover(puzzle: Puzzle) -> float:
    """The pieces' area over the frame's."""
    pieces = sum(shape.polygon.area for shape in puzzle.shapes.values())
    return pieces / sum(opening.polygon.area for opening in puzzle.frame)


def whole(puzzle: Puzzle, paths: Sequence[PathLike], need_frame: bool | None) -> Puzzle:
    """`puzzle` ready to solve: with pieces, and with a frame or without as `need_frame` says."""
    if not puzzle.pieces:
        found = "a frame but no pieces" if puzzle.frame else "no pieces"
        raise InputError(f"{_names(paths)}: found {found}. Add the file that holds them.")
    if need_frame and not puzzle.frame:
        raise InputError(
            f"{_names(paths)}: found {words.count(len(puzzle.pieces), 'piece')} but no "
            "frame. Add the frame's file, or name it with --frame."
        )
    return formats.without_frame(puzzle) if need_frame is False else puzzle


def is_picture(path: PathLike) -> bool:
    """A PDF is a picture if it holds a scan or a photo, and not if it holds lines."""
    suffix = Path(path).suffix.lower()
    if suffix == ".pdf":
        from polypuzzle.formats.drawing import pdf

        return not pdf.is_drawing(path)
    return suffix in images.SUFFIXES


def _each_once(paths: Iterable[PathLike], but: Iterable[PathLike] = ()) -> list[PathLike]:
    taken = set(map(os.path.realpath, but))
    by_file = {os.path.realpath(path): path for path in paths}
    return [path for file, path in by_file.items() if file not in taken]


def _names(paths: Sequence[PathLike]) -> str:
    return words.listing([str(path) for path in paths], 4)
