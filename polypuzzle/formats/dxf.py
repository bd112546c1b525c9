"""DXF drawings, in and out, at true size. DXF's y runs upward, so it is negated both ways."""

import codecs
import io
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import ezdxf
import numpy as np
from ezdxf.document import Drawing as Document
from ezdxf.entities import DXFGraphic, Insert, Polyline
from ezdxf.lldxf.tagger import binary_tags_loader
from ezdxf.math import Matrix44
from ezdxf.path import Command, Path, make_path

from polypuzzle.formats.strokes import (
    MAX_DEPTH,
    MAX_ELEMENTS,
    Drawing,
    Layer,
    Stroke,
    bezier,
    check_limit,
    flatten,
    layer_named,
)
from polypuzzle.model import InputError

MAX_BYTES = 20_000_000
_OUTLINES = {"LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "SOLID"}
# Millimetres in each unit of $INSUNITS: inch, foot, mm, cm, m, mil, yard, micron and dm.
_UNITS = {1: 25.4, 2: 304.8, 4: 1, 5: 10, 6: 1000, 9: 0.0254, 10: 914.4, 13: 0.001, 14: 100}

logging.getLogger("ezdxf").addHandler(logging.NullHandler())  # its remarks are for programmers


def read(data: bytes) -> Drawing:
    try:
        document = _load(data)
        millimetres = _UNITS.get(document.header.get("$INSUNITS", 0))
        scale = Matrix44.scale(millimetres or 1, -(millimetres or 1), 1)
        placed = list(_Walk(document).outlines(document.modelspace(), scale, "0", "", 0))
        strokes = (
            Stroke(_corners(path.transform(matrix)), layer)
            for entity, matrix, layer in placed
            for path in make_path(entity).sub_paths()
        )
        return Drawing.of(strokes, "mm" if millimetres else None)
    except InputError:
        raise
    except Exception as error:  # on a damaged file ezdxf raises nearly every built-in error
        cause = " ".join(str(error).split())[:80] or type(error).__name__
        raise InputError(f"not a DXF file, or a damaged one ({cause})") from None


def write(drawing: Drawing, width: float, height: float) -> bytes:
    """`drawing` is in mm, on a page from (0, 0) to (`width`, `height`)."""
    text = io.StringIO()
    with _undated():
        document = ezdxf.new("R2000", units=ezdxf.units.MM)
        for layer in dict.fromkeys(stroke.layer for stroke in drawing.strokes):
            document.layers.add(layer, color=ezdxf.colors.RED)
        for stroke in drawing.strokes:
            points = (stroke.points[:-1] if stroke.closed else stroke.points) * (1, -1) + (
                0,
                height,
            )
            document.modelspace().add_lwpolyline(
                points, close=stroke.closed, dxfattribs={"layer": stroke.layer}
            )
        document.write(text)
    return document.encode(text.getvalue())


@contextmanager
def _undated() -> Iterator[None]:
    """No time or random id is written, so that one puzzle always gives the same file."""
    before = ezdxf.options.write_fixed_meta_data_for_testing
    ezdxf.options.write_fixed_meta_data_for_testing = True
    try:
        yield
    finally:
        ezdxf.options.write_fixed_meta_data_for_testing = before


def _load(data: bytes) -> Document:
    if data.startswith(b"AutoCAD Binary DXF"):
        return Document.load(binary_tags_loader(data))
    data = data.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")
    if not data.endswith(b"EOF"):
        raise InputError("not a DXF file, or one cut short: it does not end in EOF")
    # Not ezdxf.recover, which drops a damaged piece without a word. The file's own encoding does
    # not matter, as its text is never shown.
    lines = b"".join(line.rstrip() + b"\n" for line in io.BytesIO(data))
    return ezdxf.read(io.StringIO(lines.decode(errors="surrogateescape")))


class _Walk:
    """Finds the visible outlines, through block references and within the limits."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.elements = 0
        self.hidden = {"defpoints"} | {
            layer.dxf.name.lower()
            for layer in document.layers
            if layer.is_off() or layer.is_frozen()
        }

    def count(self, elements: int) -> None:
        self.elements += elements
        check_limit(self.elements, MAX_ELEMENTS, "elements, counting each block reference in full")

    def outlines(
        self, entities: Iterable[DXFGraphic], matrix: Matrix44, outer: str, role: Layer, depth: int
    ) -> Iterator[tuple[DXFGraphic, Matrix44, Layer]]:
        """In a block, layer "0" stands for `outer`, the layer of the reference."""
        check_limit(depth, MAX_DEPTH, "levels of nested blocks")
        for entity in entities:
            self.count(1)
            if not isinstance(entity, DXFGraphic):
                continue
            name = outer if entity.dxf.layer == "0" else entity.dxf.layer
            if name.lower() in self.hidden or entity.dxf.invisible:
                continue
            layer = role or layer_named(name)
            if isinstance(entity, Insert):
                block = entity.block()
                if block is None:
                    raise InputError(f"the block {entity.dxf.name!r} is not in this file")
                self.count(entity.mcount - 1)
                for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                    yield from self.outlines(
                        block, copy.matrix44() @ matrix, name, layer, depth + 1
                    )
            elif entity.dxftype() in _OUTLINES and not _is_mesh(entity):
                yield entity, matrix, layer


def _is_mesh(entity: DXFGraphic) -> bool:
    return isinstance(entity, Polyline) and (entity.is_polygon_mesh or entity.is_poly_face_mesh)


def _corners(path: Path) -> np.ndarray:
    corners = [(path.start.x, path.start.y)]
    for command in path.commands():
        if command.type != Command.LINE_TO:
            end, *controls = ((point.x, point.y) for point in command)
            corners += map(tuple, flatten(bezier(np.array([corners[-1], *controls, end])))[:-1])
        corners.append((command.end.x, command.end.y))
    return np.array(corners)
