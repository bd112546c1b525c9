"""Vector PDF drawings, in and out, at true size."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, islice
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from polypuzzle.files import PathLike
from polypuzzle.formats.drawing.curves import bezier
from polypuzzle.formats.drawing.pens import FILL, Pen, hex_colour
from polypuzzle.formats.drawing.strokes import (
    MAX_DEPTH,
    MAX_ELEMENTS,
    MAX_POINTS,
    Clip,
    Drawing,
    Stroke,
    Tracer,
    check_limit,
)
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.images import MAX_PAGES
from polypuzzle.model import InputError, Point

MAX_BYTES = 64_000_000
POINT = MILLIMETRES["pt"]
HAIRLINE = 0.072  # points: 0.001 inch, thin enough for a laser's print driver to cut, not engrave
PAGE_GAP = 50.0  # points between pages, which are laid one under another
FEW_SEGMENTS = 20  # so many stroked lines beside a picture are its border, or a rule
MAX_LAYERS = 1_000  # on a page
GLANCE = 200  # pixels along the page, in which the thinnest line still shows
LONGEST_NAME = 512  # bytes of a layer's name


def is_drawing(path: PathLike) -> bool:
    """False of a scan or photo, and of a file that cannot be opened: its reader will say why."""
    try:
        with open(path, "rb") as stream, closing(pypdfium2.PdfDocument(stream)) as document:
            items = [item for page in islice(document, MAX_PAGES) for item in _items(page)]
            paths = [item for item in items if item.type == raw.FPDF_PAGEOBJ_PATH]
            if not any(item.type == raw.FPDF_PAGEOBJ_IMAGE for item in items):
                return bool(paths)
            stroked = (item for item in paths if (pen := _pen(item)) and not pen.filled)
            return sum(map(raw.FPDFPath_CountSegments, stroked)) > FEW_SEGMENTS
    except (OSError, pypdfium2.PdfiumError):
        return False


def read(data: bytes) -> Drawing:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            check_limit(len(document), MAX_PAGES, "pages")
            return Drawing.of(_strokes(document), "mm")
    except pypdfium2.PdfiumError as error:
        raise InputError(f"not a PDF file, or a damaged one ({error})") from None


def _items(page: pypdfium2.PdfPage) -> list[Any]:
    """The page's objects, also those in forms, and one more than the limit at most."""
    return list(islice(page.get_objects(max_depth=MAX_DEPTH), MAX_ELEMENTS + 1))


def _strokes(document: pypdfium2.PdfDocument) -> Iterator[Stroke]:
    elements, above = 0, 0.0
    for page in document:
        left, bottom, right, top = page.get_bbox()
        onto_page = pypdfium2.PdfMatrix(1, 0, 0, -1, -left, top + above).scale(POINT, POINT)
        edges = onto_page.on_rect(left, bottom, right, top)
        above += top - bottom + PAGE_GAP
        items = _items(page)
        elements += len(items)
        check_limit(elements, MAX_ELEMENTS, "elements")
        paths = {item: _pen(item) for item in items if item.type == raw.FPDF_PAGEOBJ_PATH}
        hidden = _hidden_layers(page, items, paths)
        known: dict[int, Clip] = {}
        for path, pen in paths.items():
            if pen and pen.layers not in hidden:
                clips = [clip for item in _outward(path) for clip in _clips(item, onto_page, known)]
                segment = partial(raw.FPDFPath_GetPathSegment, path)
                tracer = _traced(segment, raw.FPDFPath_CountSegments(path))
                rows = _matrix(path, onto_page)
                for stroke in tracer.strokes(pen):
                    yield stroke.transformed(rows).on_page(edges, clips)


def _matrix(item: Any, onto_page: pypdfium2.PdfMatrix) -> np.ndarray:
    """From an object's own coordinates, or with None the page's, as `Stroke.transformed` wants."""
    matrix = pypdfium2.PdfMatrix()
    for holder in _outward(item):
        matrix = matrix.multiply(holder.get_matrix())
    return np.reshape(matrix.multiply(onto_page).get(), (3, 2))


def _clips(item: Any, onto_page: pypdfium2.PdfMatrix, known: dict[int, Clip]) -> Iterator[Clip]:
    """Objects under one clip share its points, so it is `known` by the address of the first."""
    paths = raw.FPDFPageObj_GetClipPath(item)
    for index in range(raw.FPDFClipPath_CountPaths(paths)):
        segment = partial(raw.FPDFClipPath_GetPathSegment, paths, index)
        address = ctypes.cast(segment(0), ctypes.c_void_p).value or 0
        if address not in known:
            tracer = _traced(segment, raw.FPDFClipPath_CountPathSegments(paths, index))
            rows = _matrix(item.container, onto_page)
            known[address] = Clip.of([[ring.transformed(rows) for ring in tracer.strokes(FILL)]])
        yield known[address]


def _hidden_layers(
    page: pypdfium2.PdfPage, items: list[Any], paths: dict[Any, Pen | None]
) -> set[tuple[str, ...]]:
    """pdfium does not say which layers are turned off, so each is drawn by itself to see."""
    layers = defaultdict(list)
    for path, pen in paths.items():
        if pen and pen.layers:
            layers[pen.layers].append(path)
    check_limit(len(layers), MAX_LAYERS, "layers")
    _activate((item for item in items if item.type != raw.FPDF_PAGEOBJ_FORM), False)
    hidden, scale = set(), GLANCE / max(page.get_size())
    for name, members in layers.items():
        _activate(members, True)
        if not page.render(scale, fill_color=(0, 0, 0, 0), draw_annots=False).to_numpy().any():
            hidden.add(name)
        _activate(members, False)
    return hidden


def _activate(items: Iterable[Any], active: bool) -> None:
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, active)


def _outward(item: Any) -> list[Any]:
    """An object, and then the forms that it is in."""
    return [item, *_outward(item.container)] if item else []


def _pen(path: Any) -> Pen | None:
    """None for a path that leaves no colour."""
    fills, strokes = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fills, strokes)
    layers = tuple(name for holder in reversed(_outward(path)) for name in _layers(holder))
    for used, get_colour in (
        (strokes, raw.FPDFPageObj_GetStrokeColor),
        (fills, raw.FPDFPageObj_GetFillColor),
    ):
        *channels, opacity = parts = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
        get_colour(path, *parts)
        if used.value and opacity.value:
            return Pen(hex_colour(*(part.value for part in channels)), used is fills, layers)
    return None


def _layers(item: Any) -> Iterator[str]:
    """A layer is marked content whose properties have a name."""
    for index in range(raw.FPDFPageObj_CountMarks(item)):
        mark = raw.FPDFPageObj_GetMark(item, index)
        name, size = (ctypes.c_ushort * (LONGEST_NAME // 2))(), ctypes.c_ulong()
        if raw.FPDFPageObjMark_GetParamStringValue(mark, b"Name", name, LONGEST_NAME, size):
            yield bytes(name).decode("utf-16-le", "replace").rstrip("\0")


def _traced(segment_at: Callable[[int], Any], count: int) -> Tracer:
    check_limit(count / 3, MAX_POINTS, "points")
    tracer = Tracer()
    pending: list[Point] = []  # where the pen is, and then the controls of a curve
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count):
        segment = segment_at(index)
        kind = raw.FPDFPathSegment_GetType(segment)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        pending.append((x.value, y.value))
        if kind == raw.FPDF_SEGMENT_MOVETO or not index:
            tracer.move_to(pending[-1])
        elif kind != raw.FPDF_SEGMENT_BEZIERTO:
            tracer.draw_to(pending[-1])
        elif len(pending) == 4:
            tracer.draw_to(pending[-1], bezier(np.array(pending)))
        else:
            continue
        pending = pending[-1:]
        if raw.FPDFPathSegment_GetClose(segment):
            tracer.close()
    return tracer


def write(drawing: Drawing) -> bytes:
    """`drawing` is in mm, and has a page.

    Neither matplotlib nor pdfium writes layers, which are what tells an island from a piece.
    """
    assert drawing.page
    width, height = (side / POINT for side in drawing.page)
    content, layers = [f"{HAIRLINE} w"], []
    for number, (pen, strokes) in enumerate(groupby(drawing.strokes, lambda stroke: stroke.pen)):
        colour = " ".join(f"{part / 255:g}" for part in bytes.fromhex(pen.colour[1:]))
        paths = (_path(stroke, height) for stroke in strokes)
        content += [f"/OC /L{number} BDC {colour} RG", *paths, "EMC"]
        layers.append(f"<< /Type /OCG /Name ({pen.layers[0]}) >>")
    links = [f"{number} 0 R" for number in range(5, 5 + len(layers))]
    every, stream = " ".join(links), "\n".join(content)
    names = " ".join(f"/L{number} {link}" for number, link in enumerate(links))
    return _file(
        f"<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [{every}] "
        f"/D << /Order [{every}] >> >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.6f} {height:.6f}] /Contents 4 0 R "
        f"/Resources << /Properties << {names} >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        *layers,
    )


def _path(stroke: Stroke, height: float) -> str:
    corners = (stroke.points[:-1] if stroke.closed else stroke.points) / POINT
    first, *rest = (f"{x:.6f} {height - y:.6f}" for x, y in corners)
    return "\n".join([f"{first} m", *(f"{xy} l" for xy in rest), "s" if stroke.closed else "S"])


def _file(*objects: str) -> bytes:
    """A PDF of `objects`, which are numbered from 1. The first is the catalog."""
    text, table = "%PDF-1.5\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{table}{trailer}".encode("ascii")
