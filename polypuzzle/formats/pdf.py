"""PDF cut files, at true size."""

import io

from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from polypuzzle.formats.strokes import Drawing

HAIRLINE = 0.072  # points: 0.001 inch, thin enough for a laser's print driver to cut, not engrave


def write(drawing: Drawing, width: float, height: float) -> bytes:
    """`drawing` is in mm, on a page from (0, 0) to (`width`, `height`)."""
    figure = Figure(figsize=(width / 25.4, height / 25.4), frameon=False)
    onto_page = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
    lines = Path.make_compound_path(*(Path(s.points, closed=s.closed) for s in drawing.strokes))
    lines.should_simplify = False
    figure.add_artist(
        PathPatch(lines, fill=False, color="red", linewidth=HAIRLINE, transform=onto_page)
    )
    data = io.BytesIO()
    figure.savefig(data, format="pdf", metadata={"CreationDate": None})
    return data.getvalue()
