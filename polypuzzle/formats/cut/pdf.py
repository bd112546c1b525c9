"""A cut file as PDF, at true size.

Neither matplotlib nor pdfium writes layers, which are what tells an island from a piece.
"""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from polypuzzle.formats.cut.page import HAIRLINE, Figure, Line, Page
from polypuzzle.formats.units import MILLIMETRES

POINT = MILLIMETRES["pt"]
LONGEST_ARC = math.pi / 6  # that one Bézier curve stands for: it strays by 4e-7 of the radius


def write(page: Page) -> bytes:
    """Text is written as outlines."""
    width, height = (side / POINT for side in page.size)
    upright = np.array([(1, 0), (0, -1), (0, page.size[1])])
    content, layers = [f"{HAIRLINE / POINT:g} w"], []
    for number, (name, figures) in enumerate(page.layers().items()):
        painted = (_painted(figure.moved(upright)) for figure in figures)
        content += [f"/OC /L{number} BDC", *painted, "EMC"]
        layers.append(f"<< /Type /OCG /Name ({name}) >>")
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


def _painted(figure: Figure) -> str:
    lines = figure.lines
    if figure.text:
        from polypuzzle.formats.cut.lettering import outlines

        origin, *ems = lines[0].points
        lines = tuple(
            Line.through(origin + ring @ (ems - origin)) for ring in outlines(figure.text)
        )
    colour = " ".join(f"{part / 255:g}" for part in bytes.fromhex(figure.pen.colour[1:]))
    ink, paint = ("rg", "f*") if figure.pen.filled else ("RG", "S")
    return "\n".join([f"{colour} {ink}", *(step for line in lines for step in _steps(line)), paint])


def _steps(line: Line) -> Iterator[str]:
    yield _step("m", complex(*line.points[0]))
    for start, end, bulge in line.edges():
        if not bulge:
            yield _step("l", end)
            continue
        sweep = 4 * math.atan(bulge)
        centre = (start + end) / 2 + 0.5j * (end - start) / math.tan(sweep / 2)
        count = math.ceil(abs(sweep) / LONGEST_ARC)
        turn, handle = cmath.rect(1, sweep / count), 4j / 3 * math.tan(sweep / count / 4)
        for spoke in ((start - centre) * turn**number for number in range(count)):
            controls = spoke * (1 + handle), spoke * turn * (1 - handle), spoke * turn
            yield _step("c", *(centre + control for control in controls))
    if line.closed:
        yield "h"


def _step(operator: str, *points: complex) -> str:
    return " ".join([*(f"{z.real / POINT:.6f} {z.imag / POINT:.6f}" for z in points), operator])


def _file(*objects: str) -> bytes:
    """A PDF of `objects`, which are numbered from 1. The first is the catalog."""
    text, table = "%PDF-1.5\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{table}{trailer}".encode("ascii")
