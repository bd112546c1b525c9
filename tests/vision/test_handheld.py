"""Hand-held photos, as `generate` draws them."""

import warnings

import numpy as np
import pytest
import shapely
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageOps

import polypuzzle
from polypuzzle.generate import Print, render_photos

TRUTH = polypuzzle.generate(20, "jigsaw", 3)


@pytest.fixture
def photos(workplace):
    printed = Print(np.asarray(Image.open("samples/painting.jpg")), TRUTH)
    return lambda count: list(render_photos(TRUTH.puzzle, count, printed=printed, dpi=80))


def read(*paths):
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        return polypuzzle.load(*paths), " ".join(str(each.message) for each in told)


def test_photos_from_several_heights_and_angles_give_the_true_joints(photos):
    taken = dict(zip(("a.jpg", "b.jpg"), photos(2), strict=True))
    for path, photo in taken.items():
        photo.save(path)
    puzzle, told = read(*taken)
    result = polypuzzle.solve(puzzle, node_limit=20_000)
    true_ids = {
        name: true
        for picture in puzzle.pictures
        for name, ring in picture.pieces.items()
        for true, outline in taken[picture.path].pieces.items()
        if shapely.Polygon(outline).contains(shapely.Polygon(ring).centroid)
    }
    joints = {frozenset(map(true_ids.get, joint.pieces)) for joint in result.joints}
    assert (result.status, told) == ("solved", "")
    assert joints == {frozenset(joint.pieces) for joint in TRUTH.joints}


def test_a_piece_that_two_photos_show_is_one_piece(photos):
    table = Image.fromarray(photos(1)[0].pixels)
    width, height = table.size
    table.crop((0, 0, width, 0.75 * height)).save("top.png")
    table.crop((0, 0.25 * height, width, height)).rotate(90, expand=True).save("bottom.png")
    puzzle, told = read("top.png", "bottom.png")
    assert len(puzzle.pieces) == 20
    assert "are also in top.png, and are counted once" in told


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(4.5)), "photo.png: it is blurred"),
        (lambda photo: ImageOps.scale(photo, 0.3), "photo.png: the pieces are too far away"),
    ],
)
def test_a_photo_that_cannot_work_is_named(photos, spoil, said):
    spoil(Image.fromarray(photos(1)[0].pixels)).save("photo.png")
    assert said in read("photo.png")[1]


def test_a_piece_with_glare_is_named(photos):
    photo = photos(1)[0]
    image, exif = Image.fromarray(photo.pixels), Image.Exif()
    spot = shapely.Polygon(photo.pieces["7"]).buffer(-2)
    for part in shapely.get_parts(spot):
        ImageDraw.Draw(image).polygon(list(part.exterior.coords), "white")
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    image.save("photo.jpg", exif=exif, quality=95)
    puzzle, told = read("photo.jpg")
    rings = puzzle.pictures[0].pieces
    (name,) = (name for name in rings if shapely.Polygon(rings[name]).contains(spot.centroid))
    assert f"photo.jpg: glare may hide the print of piece {name}." in told
