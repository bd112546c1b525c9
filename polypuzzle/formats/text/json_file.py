"""Puzzles and results as JSON, format 1. `json_reading` takes them back."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

from polypuzzle.model import (
    Camera,
    Candidate,
    Enumeration,
    Mark,
    Picture,
    Piece,
    Placement,
    Point,
    Puzzle,
    Reference,
    Result,
    Ring,
    Shape,
)

FORMAT = 1
PRINTS = "edge_print", "inner_print"


def dump(data: dict[str, Any]) -> Iterator[bytes]:
    """JSON with one line for each piece or placement, which people can read and edit.

    It comes in parts. An iterator in `data` is written as a list, and never held whole.
    """

    def lay_out(value: Any, indent: str) -> Iterator[str]:
        inner = indent + " "
        if isinstance(value, dict) and "format" in value:
            brackets, entries = "{}", ((f'"{key}": ', item) for key, item in value.items())
        elif isinstance(value, Iterator) or (
            isinstance(value, list) and value and isinstance(value[0], dict)
        ):
            brackets, entries = "[]", (("", item) for item in value)
        else:
            yield json.dumps(value, ensure_ascii=False, allow_nan=False)
            return
        yield brackets[0]
        for number, (label, item) in enumerate(entries):
            yield f"{',' * bool(number)}\n{inner}{label}"
            yield from lay_out(item, inner)
        yield f"\n{indent}{brackets[1]}"

    # A file name that is not Unicode holds lone surrogates; this writes them as JSON escapes.
    return (text.encode(errors="backslashreplace") for text in chain(lay_out(data, ""), "\n"))


def puzzle_to_json(puzzle: Puzzle) -> dict[str, Any]:
    data: dict[str, Any] = {"format": FORMAT}
    if puzzle.unit is not None:
        data["unit"] = puzzle.unit
    data["flips"] = puzzle.flips
    if not puzzle.scale_known:
        data["scale_known"] = False
    data["frame"] = [_shape_to_json(opening) for opening in puzzle.frame]
    data["pieces"] = [_piece_to_json(piece) for piece in puzzle.pieces]
    if puzzle.placed:
        data["placed"] = [_motion_to_json(hint) for hint in puzzle.placed]
    if puzzle.pictures:
        data["pictures"] = [_picture_to_json(picture) for picture in puzzle.pictures]
    if puzzle.reference:
        data["reference"] = _reference_to_json(puzzle.reference)
    if puzzle.rulings:
        data["rulings"] = [asdict(ruling) for ruling in puzzle.rulings]
    return data


def candidates_to_json(candidates: Iterable[Candidate]) -> dict[str, Any]:
    rows = [
        _motion_to_json(each.placement)
        | {"beside": each.beside, "probability": each.probability, "seam": each.seam}
        for each in candidates
    ]
    return {"format": FORMAT, "candidates": rows}


def result_to_json(result: Result) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "status": result.status,
        **({"packed": True, "spacing": float(result.spacing)} if result.packed else {}),
        **({"margin": float(result.margin)} if result.margin else {}),
        "cause": result.cause,
        "reason": result.reason,
        "stage": result.stage,
        "method": result.method,
        "methods": [asdict(tally) for tally in result.methods],
        "nodes": int(result.nodes),
        "seconds": {name: float(seconds) for name, seconds in result.seconds.items()},
        "tolerance": float(result.tolerance),
        "kerf": float(result.kerf),
        "gap": float(result.gap),
        "overlap": float(result.overlap),
        "puzzle": puzzle_to_json(result.puzzle),
        "placements": _placements_to_json(result),
        "unplaced": list(result.unplaced),
        "groups": [list(group) for group in result.groups],
        "joints": [
            {"pieces": list(joint.pieces), "probability": float(joint.probability)}
            for joint in result.joints
        ],
        "open": [_shape_to_json(shape) for shape in result.open],
        "outline": [_shape_to_json(shape) for shape in result.outline],
    }


def enumeration_to_json(found: Enumeration, puzzle: Puzzle, convex: bool) -> dict[str, Any]:
    """The solutions of `puzzle` or, if `convex`, the shapes that it makes, each with its frame.

    It is for `dump`, which draws each as it is written.
    """

    def one(result: Result) -> dict[str, Any]:
        frame = {"frame": list(map(_shape_to_json, result.puzzle.frame))} if convex else {}
        return frame | {"placements": _placements_to_json(result)}

    return {
        "format": FORMAT,
        "shapes" if convex else "solutions": found.count,
        "unlisted": found.unlisted,
        "complete": found.complete,
        "cause": found.cause,
        "nodes": int(found.nodes),
        "seconds": {"search": found.seconds},
        "puzzle": puzzle_to_json(puzzle),
        "results": map(one, found.results),
    }


def _ring_to_json(ring: Iterable[Point]) -> list[list[float]]:
    return [[float(x), float(y)] for x, y in ring]


def _rings_to_json(outline: Ring, *holes: Ring) -> dict[str, Any]:
    data: dict[str, Any] = {"outline": _ring_to_json(outline)}
    if holes:
        data["holes"] = [_ring_to_json(hole) for hole in holes]
    return data


def _shape_to_json(shape: Shape) -> dict[str, Any]:
    return _rings_to_json(*shape.rings)


def _piece_to_json(piece: Piece) -> dict[str, Any]:
    colours = {key: ring.hex() for key in PRINTS if (ring := getattr(piece, key))}
    marks = {"marks": list(map(_mark_to_json, piece.marks))} if piece.marks else {}
    return {"id": piece.id, **_shape_to_json(piece.shape), **colours, **marks}


def _mark_to_json(mark: Mark) -> dict[str, Any]:
    lines, text = list(map(_ring_to_json, mark.lines)), mark.text and {"text": asdict(mark.text)}
    return {"kind": mark.kind, "colour": mark.colour, "lines": lines, **(text or {})}


def _motion_to_json(placement: Placement) -> dict[str, Any]:
    return {
        "piece": placement.piece,
        "flipped": bool(placement.flipped),
        "rotation": float(placement.rotation),
        "translation": [float(value) for value in placement.translation],
    }


def _placements_to_json(result: Result) -> list[dict[str, Any]]:
    shapes = result.puzzle.shapes
    return [
        _motion_to_json(each) | _rings_to_json(*map(each.move, shapes[each.piece].rings))
        for each in result.placements
    ]


def _picture_to_json(picture: Picture) -> dict[str, Any]:
    return {
        "path": picture.path,
        "page": int(picture.page),
        "size": [int(side) for side in picture.size],
        "pieces": {name: _ring_to_json(ring) for name, ring in picture.pieces.items()},
        "openings": [_ring_to_json(ring) for ring in picture.openings],
        **({"camera": _camera_to_json(picture.camera)} if picture.camera else {}),
    }


def _camera_to_json(camera: Camera) -> dict[str, Any]:
    focal = {"focal": float(camera.focal)} if camera.focal else {}
    return {"distortion": float(camera.distortion), "matrix": [*map(list, camera.matrix)], **focal}


def _reference_to_json(reference: Reference) -> dict[str, Any]:
    return {
        "path": reference.path,
        "size": list(reference.camera.size),
        "camera": _camera_to_json(reference.camera),
        "bounds": list(reference.bounds),
        "places": [asdict(place) for place in reference.places],
    }
