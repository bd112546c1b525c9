"""Each piece's own print, in its place."""

import io
import os
from dataclasses import replace

import cv2
import numpy as np
import pypdfium2
import pytest
import shapely
from PIL import Image

import polypuzzle
from polypuzzle.model import transformed
from polypuzzle.report import render
from polypuzzle.report.assembly import assemble, turned_over
from polypuzzle.report.prints import Raster, faces


def errors(assembly, ink):
    """How far the finished print is from `ink`, at each of its pixels that is inside the frame."""
    raster = assembly.solution.raster
    (left, top, right, bottom), (height, width) = raster.bounds, raster.pixels.shape[:2]
    x, y = np.meshgrid(
        left + (np.arange(width)[::3] + 0.5) * (right - left) / width,
        top + (np.arange(height)[::3] + 0.5) * (bottom - top) / height,
    )
    inside = shapely.contains_xy(assembly.result.puzzle.frame[0].polygon.buffer(-1), x, y)
    return np.abs(raster.pixels[::3, ::3] - ink(x, y)).max(axis=2)[inside]


@pytest.mark.parametrize(("scans", "tilt", "kerf"), [(1, 0, 0), (3, 0, 0.4), (1, 0.5, 0)])
def test_the_print_is_whole_across_flips_scans_and_perspective(scanned, scans, tilt, kerf):
    answer = polypuzzle.generate(8, "crossing", seed=1, kerf=kerf)
    assert {p.flipped for p in answer.placements} == {True, False}
    assert min(len(shape.outline) for shape in answer.puzzle.shapes.values()) == 3
    wrong = errors(assemble(scanned(answer, scans=scans, tilt=tilt)), scanned.ink)
    assert wrong.mean() < 2
    assert (wrong > 45).mean() < 1e-4  # neither the background nor a gap shows in a seam


def test_a_picture_with_no_camera_has_its_perspective_fitted():
    shapes = polypuzzle.generate(5).puzzle.shapes
    true = np.array([[3, 0.2, 900], [0, 3, 900], [0.001, 0.002, 1]])
    seen = {name: transformed(true, np.array(shape.outline)) for name, shape in shapes.items()}
    scan = Raster(np.zeros((10, 10, 3)), (-0.5, -0.5, 9.5, 9.5))
    for name, face in faces(scan, seen, shapes, None).items():
        landed = transformed(face.view, np.array(shapes[name].outline))
        assert landed == pytest.approx(seen[name], abs=0.01)


def test_a_print_that_would_lie_face_down_is_turned_over(scanned, flipping):
    assembly = assemble(scanned(flipping(8)))
    assert not any(step.flipped for step in assembly.steps)
    assert errors(assembly, lambda x, y: scanned.ink(-x, y)).mean() < 2
    assert assembly.solution.title == "The frame, turned over"
    assert not assemble(scanned(flipping(6))).turned


def test_an_answer_turned_over_is_still_an_answer(make_result):
    assert polypuzzle.verify(turned_over(make_result())).ok


def ribbed(x, y):
    return np.add.outer(55 * np.sin(x * 1.5), (90, 120, 150))


def written(x, y):
    return np.where(((x % 12 < 1) & (y % 12 < 7))[:, None], 20, (240, 240, 230))


@pytest.mark.parametrize(("ink", "printed"), [(ribbed, False), (written, True)])
def test_writing_is_a_print_and_a_texture_is_none(scanned, make_result, ink, printed):
    assert assemble(scanned(make_result(), ink)).printed == printed


def test_pieces_whose_scan_is_gone_are_drawn_in_colour(scanned, make_result):
    result = scanned(make_result(), scans=2)
    os.remove(result.puzzle.pictures[1].path)
    printed = {tile.piece for tile in assemble(result).solution.tiles if tile.printed}
    assert printed == set(result.puzzle.pictures[0].pieces)


def likeness(image, result, ink):
    """The best correlation of the whole print with any part of `image`, and that part's width."""
    left, top, right, bottom = result.puzzle.frame[0].polygon.bounds
    small = np.asarray(image.convert("RGB").resize((150, 150 * image.height // image.width)))
    found = []
    for width in range(45, 145, 2):
        height = round(width * (bottom - top) / (right - left))
        wanted = ink(
            *np.meshgrid(np.linspace(left, right, width), np.linspace(top, bottom, height))
        )
        if height <= len(small):
            match = cv2.matchTemplate(small, wanted.astype(np.uint8), cv2.TM_CCOEFF_NORMED)
            found.append((match.max(), width / 150))
    return max(found)


@pytest.mark.parametrize(("suffix", "least"), [(".png", 0.65), (".pdf", 0.65), (".gif", 0.35)])
def test_a_report_shows_the_finished_print_large_and_clean(scanned, flipping, suffix, least):
    result = scanned(flipping(1, pieces=3))
    data = render(result, suffix)
    if suffix == ".pdf":
        image = pypdfium2.PdfDocument(data)[0].render().to_pil()
    else:
        image = Image.open(io.BytesIO(data))
    if suffix == ".gif":
        assert likeness(image, result, scanned.ink)[0] < 0.6
        image.seek(image.n_frames - 1)
    correlation, width = likeness(image, result, scanned.ink)
    assert correlation > 0.9 and width > least


def test_pieces_that_are_left_over_leave_no_print(scanned, make_result):
    result = scanned(make_result())
    gone, *rest = result.placements
    raster = assemble(replace(result, placements=tuple(rest))).solution.raster
    spot = gone.polygon(result.puzzle.shapes[gone.piece]).centroid.buffer(1)
    assert (raster.window(spot.bounds)[0].pixels == 255).all()
