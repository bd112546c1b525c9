import itertools

import numpy as np
import pytest
import shapely
from PIL import Image

from polypuzzle.generate import LOOKS, generate, render_scan
from polypuzzle.model import InputError, Piece, Puzzle, Shape

PUZZLE = generate(6, size=(80, 60)).puzzle


def test_true_outlines_are_the_pieces_at_the_stated_dpi():
    scan = render_scan(PUZZLE, dpi=254)
    for piece in PUZZLE.pieces:
        shifts = np.subtract(scan.pieces[piece.id], np.multiply(piece.shape.outline, 10))
        assert np.ptp(shifts, axis=0).max() < 1e-6
    outlines = [shapely.Polygon(ring) for ring in (*scan.openings, *scan.pieces.values())]
    assert outlines[0].area == pytest.approx(800 * 600)
    assert min(a.distance(b) for a, b in itertools.combinations(outlines, 2)) > 20


def test_pixels_agree_with_the_true_outline_to_a_fraction_of_a_pixel():
    scan = render_scan(Puzzle((), (Piece("A", Shape(((0, 0), (40, 7), (13, 30)))),)))
    red = scan.pixels[..., 0].astype(float)
    rows, columns = np.nonzero(red > (np.median(red) + np.median(red[red > 120])) / 2)
    truth = shapely.Polygon(scan.pieces["A"])
    assert abs(len(rows) - truth.area) / truth.length < 0.1
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(
        truth.centroid.coords[0], abs=0.2
    )


@pytest.mark.parametrize("look", LOOKS)
def test_an_opening_shows_the_lid_and_a_piece_does_not(look):
    scan = render_scan(PUZZLE, look=look, dpi=60)

    def contrast(ring):
        x, y = shapely.Polygon(ring).point_on_surface().coords[0]
        return np.abs(scan.pixels[int(y), int(x)] - np.array(LOOKS[look].lid)).max()

    assert contrast(scan.openings[0]) < 30
    assert min(map(contrast, scan.pieces.values())) > 100


def test_frame_and_pieces_can_be_scanned_apart():
    frame, pieces = (render_scan(PUZZLE, part=part, dpi=40) for part in ("frame", "pieces"))
    assert (len(frame.openings), len(frame.pieces)) == (1, 0)
    assert (len(pieces.openings), len(pieces.pieces)) == (0, 6)


@pytest.mark.parametrize("name", ["scan.png", "scan.JPG"])
def test_a_saved_scan_records_its_dpi_and_follows_from_its_seed(tmp_path, name):
    saved = []
    for seed in (1, 1, 2):
        render_scan(PUZZLE, dpi=50, seed=seed).save(tmp_path / name)
        saved.append((tmp_path / name).read_bytes())
    assert saved[0] == saved[1] != saved[2]
    with Image.open(tmp_path / name) as picture:
        assert picture.info["dpi"] == pytest.approx((50, 50), abs=0.02)


@pytest.mark.parametrize("dpi", [0, float("nan"), 1e6])
def test_an_impossible_dpi_is_refused(dpi):
    with pytest.raises(InputError, match=r"dpi. Use from 1 to [\d,]+\."):
        render_scan(PUZZLE, dpi=dpi)
