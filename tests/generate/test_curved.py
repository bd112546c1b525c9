import numpy as np
import pytest
import shapely

from polypuzzle.generate import CURVED, Print, generate, page_names, render_pages, render_scan
from polypuzzle.model import MAX_CORNERS, MAX_PIECES
from polypuzzle.verify import verify


def placed(answer):
    return [move.polygon(answer.puzzle.shapes[move.piece]) for move in answer.placements]


def test_a_jigsaw_interlocks_and_no_two_cuts_are_alike():
    answer = generate(12, "jigsaw")
    pieces = placed(answer)
    cuts = [a.boundary & b.buffer(1e-6) for n, a in enumerate(pieces) for b in pieces[:n]]
    cuts = [shapely.line_merge(cut) for cut in cuts if cut.length > 1]
    assert len(cuts) == 17  # 3 rows of 4
    assert len({round(cut.length, 3) for cut in cuts}) == 17
    for cut in cuts:
        points = shapely.get_coordinates(max(shapely.get_parts(cut), key=shapely.length)) @ (1, 1j)
        onward = (np.diff(points) / (points[-1] - points[0])).real
        assert onward.min() < 0  # it runs backward under the knob's head


@pytest.mark.parametrize("style", CURVED)
def test_curved_pieces_lie_face_up_unless_asked(style):
    answer = generate(12, style)
    assert not answer.puzzle.flips
    assert not any(move.flipped for move in answer.placements)
    assert any(move.flipped for move in generate(12, style, flips=True).placements)


@pytest.mark.parametrize("style", CURVED)
def test_the_most_pieces_would_be_within_the_limit_of_corners(style):
    shapes = generate(60, style, noise=0.0005, kerf=0.1).puzzle.shapes.values()
    assert 100 < np.mean([len(shape.outline) for shape in shapes]) < MAX_CORNERS / MAX_PIECES


def test_noise_warps_a_jigsaw_smoothly():
    whole, worn = (generate(20, "jigsaw", size=(200, 200), noise=noise) for noise in (0, 0.001))
    misses = []
    for before, after in zip(placed(whole), placed(worn), strict=True):
        assert after.length == pytest.approx(before.length, rel=0.02)
        misses += list(before.exterior.distance(shapely.points(after.exterior.coords)))
    assert np.sqrt(np.mean(np.square(misses))) == pytest.approx(0.2, rel=0.15)
    assert verify(worn).ok


def test_noise_erodes_shards():
    whole, worn = (generate(20, "shards", size=(200, 200), noise=noise) for noise in (0, 0.003))
    for before, after in zip(placed(whole), placed(worn), strict=True):
        assert before.buffer(0.05).contains(after)
        assert (before.area - after.area) / before.length == pytest.approx(0.6, rel=0.2)
    assert verify(worn).ok


def test_each_piece_bears_its_own_part_of_the_picture():
    answer = generate(12, "jigsaw", size=(120, 90))
    down, across = np.indices((90, 120), np.uint8)
    picture = np.dstack([2 * across, 2 * down, np.full_like(down, 200)])
    scan = render_scan(answer.puzzle, part="pieces", printed=Print(picture, answer))
    for move, piece in zip(answer.placements, placed(answer), strict=True):
        x, y = map(int, shapely.Polygon(scan.pieces[move.piece]).centroid.coords[0])
        red, green, blue = scan.pixels[y - 2 : y + 3, x - 2 : x + 3].mean(axis=(0, 1))
        assert (100 * red / blue, 100 * green / blue) == pytest.approx(
            piece.centroid.coords[0], abs=1.5
        )


def test_pages_show_the_frame_and_every_piece_once():
    puzzle = generate(35, "jigsaw", size=(100, 80)).puzzle
    frame, *pages = render_pages(puzzle, dpi=50)
    assert (len(frame.openings), len(frame.pieces)) == (1, 0)
    assert [name for page in pages for name in page.pieces] == list(puzzle.shapes)
    assert page_names("scan.jpg", 35) == ["scan-frame.jpg", "scan-01.jpg", "scan-02.jpg"]


def test_a_kerf_may_take_the_pinched_tip_off_a_shard():
    answer = generate(60, "shards", 6, kerf=0.5)
    assert len(answer.puzzle.pieces) == 60
    assert verify(answer).ok
