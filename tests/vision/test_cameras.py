"""Perspective, lens distortion, and scale within and between pictures."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
import shapely
from PIL import ExifTags, Image
from shapely import affinity

from polypuzzle.formats import in_unit, read_puzzle, write_puzzle
from polypuzzle.images import read_page
from polypuzzle.model import InputError
from polypuzzle.vision import PAPERS, extract, marker_sheet
from polypuzzle.vision.camera.markers import find_markers
from tests.vision.drawing import BLACK, GREY, WHITE, WOOD, Table, cut, framed, in_rows, misfit

OPENING, PIECES = cut()
SIZE = (1300, 850)


def resized(shapes, factor):
    return [affinity.scale(shape, factor, factor, origin=(0, 0)) for shape in shapes]


def together():
    return Table(SIZE, GREY).lay(framed(OPENING, 60, 200), *in_rows(PIECES, 530, 60, 1240))


def whole_misfit(puzzle):
    return misfit([*puzzle.frame, *puzzle.pieces], [OPENING, *PIECES])


@pytest.mark.parametrize(("tilt", "turn"), [(8, 60), (25, 30), (30, 135)])
def test_perspective_is_undone_by_the_frames_rectangle(tmp_path, tilt, turn):
    puzzle = extract([together().photograph(tilt, turn).save(tmp_path / "a.jpg")]).puzzle
    assert whole_misfit(puzzle) < 2.5
    assert (puzzle.unit, puzzle.scale_known) == ("px", True)


def test_focal_length_settles_the_proportions_and_a_cameras_dpi_is_ignored(tmp_path):
    exif = Image.Exif()
    shot = {ExifTags.Base.FocalLengthIn35mmFilm: 32, ExifTags.Base.FocalLength: 4.2}
    exif.get_ifd(ExifTags.IFD.Exif).update(shot)
    path = together().photograph(35, 0).save(tmp_path / "a.jpg", exif=exif, dpi=(300, 300))
    puzzle = extract([path]).puzzle
    assert whole_misfit(puzzle) < 2
    assert puzzle.unit == "px"
    assert puzzle.pictures[0].camera.focal == read_page(path).focal > 0


def test_a_picture_keeps_its_camera_in_json_and_in_another_unit(tmp_path):
    path = together().photograph(25, 30, distortion=0.02).save(tmp_path / "a.jpg")
    puzzle = replace(extract([path]).puzzle, unit="cm")
    write_puzzle(puzzle, tmp_path / "p.json")
    assert read_puzzle([tmp_path / "p.json"]) == puzzle
    converted = in_unit(puzzle, "mm")
    [picture] = converted.pictures
    for name, ring in picture.pieces.items():
        outline = np.array(converted.shapes[name].outline)
        assert picture.camera(np.array(ring)) == pytest.approx(outline, abs=3)
        assert picture.camera.pixels(outline) == pytest.approx(np.array(ring), abs=0.5)


def test_lens_distortion_is_undone(tmp_path):
    opening = shapely.box(0, 0, 1100, 650)
    table = Table(SIZE).lay(framed(opening, 50, 50, 50), *in_rows(PIECES, 130, 130, 1170))
    path = table.photograph(zoom=1, distortion=0.03).save(tmp_path / "a.png")
    puzzle = extract([path]).puzzle
    assert misfit([*puzzle.frame, *puzzle.pieces], [opening, *PIECES]) < 1.5


def test_scanned_frame_that_is_no_rectangle_is_left_as_it_is(tmp_path):
    outer = shapely.Polygon([(60, 40), (480, 40), (520, 440), (20, 440)])
    table = Table(SIZE).lay(
        outer - affinity.translate(OPENING, 90, 90), *in_rows(PIECES, 560, 60, 1260)
    )
    puzzle = extract([table.save(tmp_path / "a.png", dpi=(254, 254))]).puzzle
    assert misfit([*puzzle.frame, *puzzle.pieces], [OPENING, *PIECES], scale=10) < 1


def test_sheets_of_paper_give_perspective_and_one_scale(tmp_path):
    paths, shots = (
        [],
        [
            (WOOD, BLACK, (22, 40, 0.9)),
            (BLACK, (150, 105, 60), (18, 130, 0.7)),
            (WOOD, GREY, (18, 130, 0.8)),
        ],
    )
    for index, (colour, desk, view) in enumerate(shots):
        table = Table(SIZE, desk).lay(shapely.box(155, 75, 1145, 775), colour=WHITE, grain=0)
        table.lay(*in_rows(PIECES[index::3], 200, 120, 1100), colour=colour)
        paths.append(table.photograph(*view).save(tmp_path / f"{index}.jpg"))
    puzzle = extract(paths, need_frame=False).puzzle
    assert not puzzle.frame
    assert misfit(puzzle.pieces, PIECES) < 2.5


@pytest.mark.parametrize("paper", PAPERS)
def test_marker_sheet_has_its_true_size_and_its_markers_say_so(tmp_path, paper):
    marker_sheet(tmp_path / "sheet.pdf", paper)
    printed = read_page(tmp_path / "sheet.pdf")
    assert np.array(printed.pixels.shape[1::-1]) / printed.dpi * 25.4 == pytest.approx(
        PAPERS[paper], abs=0.2
    )
    markers = find_markers(printed.pixels[::2, ::2])
    assert (markers.paper, len(markers.seen)) == (paper, 32)
    assert 2 * markers.seen / printed.dpi * 25.4 == pytest.approx(markers.printed, abs=0.3)


@pytest.mark.parametrize(("paper", "colour"), [("a4", WOOD), ("letter", BLACK)])
def test_marker_sheet_gives_millimetres(tmp_path, paper, colour):
    marker_sheet(tmp_path / "sheet.pdf", paper)
    printed = read_page(tmp_path / "sheet.pdf")
    sheet = cv2.resize(np.rot90(printed.pixels), None, None, 0.4, 0.4, cv2.INTER_AREA)  # 4 to a mm
    table = Table((sheet.shape[1] + 80, sheet.shape[0] + 80), GREY)
    table.pixels[40:-40, 40:-40] = 20 + 0.85 * sheet
    table.lay(*in_rows(PIECES, 170, 170, 1030, gap=10), colour=colour)
    found = extract([table.photograph(25, 70).save(tmp_path / "a.jpg")], need_frame=False)
    assert found.puzzle.unit == "mm"
    assert misfit(found.puzzle.pieces, resized(PIECES, 1 / 4), scale=1) < 0.5
    assert not found.puzzle.frame


@pytest.mark.parametrize(("name", "paper"), [("sheet.doc", "a4"), ("sheet.pdf", "b9")])
def test_marker_sheet_refuses_what_it_cannot_write(tmp_path, name, paper):
    with pytest.raises(InputError, match=r"\.pdf or \.png|unknown paper"):
        marker_sheet(tmp_path / name, paper)
    assert not list(tmp_path.iterdir())


def test_scans_at_different_dpi_come_to_one_scale(tmp_path):
    frame = Table((520, 460)).lay(framed(OPENING)).save(tmp_path / "f.png", dpi=(127, 127))
    table = Table((1800, 1300)).lay(*in_rows(resized(PIECES, 2), right=1760))
    puzzle = extract([frame, table.save(tmp_path / "p.jpg", dpi=(254, 254))]).puzzle
    assert (puzzle.unit, puzzle.scale_known) == ("mm", True)
    assert misfit([*puzzle.frame, *puzzle.pieces], [OPENING, *PIECES], scale=5) < 1


@pytest.fixture(scope="module")
def scan_of(tmp_path_factory):
    """The pieces, or with a `zoom` the frame. Each file is made, and so read, only once."""

    @cache
    def scan_of(suffix, dpi, zoom=None):
        table = Table((560, 500) if zoom else (800, 450))
        table.lay(*resized([framed(OPENING)], zoom) if zoom else in_rows(PIECES, right=780))
        return table.save(tmp_path_factory.mktemp("dpi") / f"a.{suffix}", dpi=(dpi, dpi))

    return scan_of


@pytest.mark.parametrize(
    ("suffix", "dpi", "zoom", "believed"),
    [
        ("pdf", 150, 1, True),
        ("pdf", 150, 1.1, False),  # the page was fitted to a paper size
        ("png", 144, 1.1, False),  # a screenshot
        ("png", 150, 1.1, True),  # a scan, so pieces are missing
        ("png", 150, 0.5, False),  # a scan, made smaller afterwards
    ],
)
def test_dpi_is_dropped_when_the_areas_belie_it(scan_of, suffix, dpi, zoom, believed):
    puzzle = extract([scan_of(suffix, dpi, zoom), scan_of(suffix, dpi)]).puzzle
    assert puzzle.scale_known == believed
    assert misfit(puzzle.pieces, PIECES, scale=dpi / 25.4) < 1


def test_frame_shot_from_far_off_is_brought_to_the_pieces_area(tmp_path):
    frame = Table((400, 300)).lay(*resized([framed(OPENING)], 0.6)).save(tmp_path / "f.png")
    puzzle = extract([frame, Table().lay(*in_rows(PIECES)).save(tmp_path / "p.png")]).puzzle
    assert not puzzle.scale_known
    assert whole_misfit(puzzle) < 1.5


def test_frame_keeps_its_scale_when_a_piece_may_be_missing(tmp_path):
    frame = Table().lay(framed(OPENING)).save(tmp_path / "f.png")
    puzzle = extract([frame, Table().lay(*in_rows(PIECES[1:])).save(tmp_path / "p.png")]).puzzle
    assert misfit(puzzle.frame, [OPENING], scale=1) < 1


@pytest.mark.parametrize(("style", "factor"), [("cuts", 1), ("voronoi", 0.93), ("cuts", 1.2)])
def test_photos_of_pieces_are_scaled_by_their_edges(tmp_path, style, factor):
    _, pieces = cut(24, 2, style, (700, 560))
    first = Table(SIZE).lay(*in_rows(pieces[::2], right=1260)).save(tmp_path / "a.png")
    second = Table((1500, 1100)).lay(*in_rows(resized(pieces[1::2], factor), right=1460))
    puzzle = extract([first, second.save(tmp_path / "b.png")], need_frame=False).puzzle
    assert misfit(puzzle.pieces, pieces) < 1.5


def test_camera_on_a_stand_lends_the_frames_perspective_to_the_pieces(tmp_path):
    frame = Table().lay(framed(OPENING, 300, 150)).photograph(15, 40).save(tmp_path / "f.png")
    pieces = Table().lay(*in_rows(PIECES)).photograph(15, 40).save(tmp_path / "p.png")
    assert whole_misfit(extract([frame, pieces]).puzzle) < 2


def test_tables_grain_ties_two_hand_held_photos_together(tmp_path):
    frame, pieces = (Table(SIZE, (60, 90, 130), grain=0.06) for _ in range(2))
    frame.lay(framed(OPENING, 400, 230)).photograph(18, 40, 1.1).save(tmp_path / "f.png")
    pieces.lay(*in_rows(PIECES, 180, 150, 1120)).photograph(14, 140, 1).save(tmp_path / "p.png")
    assert whole_misfit(extract([tmp_path / "f.png", tmp_path / "p.png"]).puzzle) < 2
