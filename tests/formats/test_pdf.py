import math

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from PIL import Image

import polypuzzle
from polypuzzle.formats import read_puzzle
from polypuzzle.loading import is_picture
from tests.formats.drawn import FRAME, PIECES, assert_areas, assert_usual, refusal


def page(*patches):
    """A white page of 300 by 200 mm."""
    figure = Figure(figsize=(300 / 25.4, 200 / 25.4))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-10, 290), ylim=(190, -10))
    axes.set_axis_off()
    for patch in patches:
        axes.add_patch(patch)
    return figure


def outlines(*rings):
    return [Polygon(ring, fill=False, color="red") for ring in rings]


def test_lines_are_read_at_true_size_and_the_right_way_round(tmp_path):
    unseen = Circle((50, 150), 20, alpha=0)
    page(*outlines(FRAME, *PIECES), unseen, Circle((130, 20), 3)).savefig(tmp_path / "a.pdf")
    with pytest.warns(polypuzzle.DoubtWarning, match="1 line in #1f77b4 fill"):
        puzzle = polypuzzle.load(tmp_path / "a.pdf")
    assert_usual(puzzle, rel=1e-5)
    assert puzzle.pieces[0].shape.outline == pytest.approx(np.add(PIECES[0], 10), abs=1e-3)


def test_pages_are_one_puzzle(tmp_path):
    with PdfPages(tmp_path / "a.pdf") as pages:
        pages.savefig(page(Circle((50, 50), 50, fill=False)), transparent=True)
        for _ in range(4):
            pages.savefig(page(Circle((50, 50), 25, fill=False)))
    assert_areas(polypuzzle.load(tmp_path / "a.pdf"), [2500 * math.pi], [625 * math.pi] * 4, 1e-3)


def test_a_layer_that_is_turned_off_is_not_read(tmp_path):
    path = tmp_path / "a.pdf"
    polypuzzle.save(polypuzzle.generate(3).puzzle, path)
    order, off = b"/Order [5 0 R 6 0 R 7 0 R]", b"/OFF [5 0 R]"
    path.write_bytes(path.read_bytes().replace(order, off.ljust(len(order))))
    assert_areas(read_puzzle([path]), [240 * 180], [], 1e-5)


def test_a_scan_is_a_picture_even_with_a_border(tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "scan.pdf")
    figure = page(*outlines(FRAME))
    figure.axes[0].imshow(np.eye(9), extent=(0, 100, 0, 60))
    figure.savefig(tmp_path / "framed.pdf")
    assert is_picture(tmp_path / "scan.pdf") and is_picture(tmp_path / "framed.pdf")


def test_a_damaged_file_is_refused(tmp_path):
    assert "damaged" in refusal(tmp_path, "a.pdf", "%PDF-1.5 and no more")
