import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, TiffImagePlugin

from polypuzzle import images
from polypuzzle.images import MAX_PAGES, page_numbers, read_page
from polypuzzle.model import InputError

pillow_heif.register_heif_opener()


def read_pages(path):
    return [read_page(path, page) for page in page_numbers(path)]


@pytest.fixture
def picture():
    image = Image.new("RGB", (96, 64), (240, 240, 240))
    image.paste((180, 120, 60), (16, 16, 48, 32))
    return image


def difference(path, image):
    (page,) = read_pages(path)
    assert page.pixels.dtype == np.uint8
    return np.abs(page.pixels - np.asarray(image.convert("RGB"), float)).mean()


@pytest.mark.parametrize("suffix", ["png", "JPG", "tif", "bmp", "webp", "avif", "heic", "pdf"])
def test_each_format_gives_the_same_pixels(tmp_path, picture, suffix):
    picture.save(tmp_path / f"a.{suffix}")
    assert difference(tmp_path / f"a.{suffix}", picture) < 2


@pytest.mark.parametrize(
    ("mode", "suffix"), [("L", "png"), ("P", "png"), ("CMYK", "jpg"), ("1", "tif")]
)
def test_each_colour_mode_is_read(tmp_path, picture, mode, suffix):
    picture.convert(mode).save(tmp_path / f"a.{suffix}")
    assert difference(tmp_path / f"a.{suffix}", picture.convert(mode)) < 2


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bit_grey_is_not_clipped(tmp_path, suffix):
    Image.fromarray(np.array([[0, 32896, 65535]], np.uint16)).save(tmp_path / f"a.{suffix}")
    assert read_page(tmp_path / f"a.{suffix}").pixels[0, :, 0] == pytest.approx(
        [0, 128, 255], abs=1
    )


@pytest.mark.parametrize(("piece", "background"), [(0, 255), (255, 0)])
def test_transparent_background_contrasts_with_the_pieces(tmp_path, piece, background):
    image = Image.new("LA", (8, 8), (piece, 0))
    image.paste((piece, 255), (2, 2, 6, 6))
    image.save(tmp_path / "a.png")
    pixels = read_page(tmp_path / "a.png").pixels
    assert (pixels[0, 0, 0], pixels[4, 4, 0]) == (background, piece)


@pytest.mark.parametrize("suffix", ["jpg", "tif", "avif", "heic"])
def test_exif_rotation_is_applied(tmp_path, picture, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture.rotate(90, expand=True).save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert difference(tmp_path / f"a.{suffix}", picture) < 2


@pytest.mark.parametrize("suffix", ["tif", "pdf"])
def test_every_page_is_read(tmp_path, picture, suffix):
    path = tmp_path / f"a.{suffix}"
    picture.save(path, save_all=True, append_images=[ImageOps.invert(picture)], dpi=(200, 200))
    pages = read_pages(path)
    assert [page.pixels[0, 0, 0] for page in pages] == pytest.approx([240, 15], abs=2)
    assert [page.dpi for page in pages] == pytest.approx([200, 200])


@pytest.mark.parametrize(("stated", "trusted"), [(300, 300), (72, None), (96, None)])
def test_only_a_scanners_dpi_is_given(tmp_path, picture, stated, trusted):
    picture.save(tmp_path / "a.jpg", dpi=(stated, stated))
    assert read_page(tmp_path / "a.jpg").dpi == trusted


def test_oblong_pixels_are_made_square(tmp_path, picture):
    picture.save(tmp_path / "a.tif", dpi=(600, 300))
    page = read_page(tmp_path / "a.tif")
    assert (page.pixels.shape, page.dpi) == ((64, 48, 3), 300)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize(("orientation", "shape"), [(1, (64, 48)), (3, (64, 48)), (6, (48, 64))])
def test_unequal_dpi_in_exif_follows_the_rotation(tmp_path, picture, suffix, orientation, shape):
    exif, tag = Image.Exif(), ExifTags.Base
    exif.update({tag.XResolution: 600, tag.YResolution: 300, tag.ResolutionUnit: 2})
    exif[tag.Orientation] = orientation
    picture.save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    page = read_page(tmp_path / f"a.{suffix}")
    assert (page.pixels.shape[:2], page.dpi) == (shape, 300)


@pytest.mark.parametrize("preview_first", [False, True])
@pytest.mark.parametrize("is_marked", [False, True])
def test_preview_in_a_tiff_is_no_page(tmp_path, picture, preview_first, is_marked):
    pages = [(picture, 0), (picture.reduce(2), int(is_marked))]
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, kind in reversed(pages) if preview_first else pages:
            image.save(file, "TIFF", tiffinfo={ExifTags.Base.NewSubfileType: kind})
            file.newFrame()
    assert difference(tmp_path / "a.tif", picture) == 0


def test_a_smaller_page_that_shows_something_else_is_no_preview(tmp_path, picture):
    other = ImageOps.mirror(picture).reduce(2)
    picture.save(tmp_path / "a.tif", save_all=True, append_images=[other])
    assert page_numbers(tmp_path / "a.tif") == [0, 1]


def test_transparent_background_is_unlike_black_and_white_print(tmp_path):
    image = Image.new("RGBA", (8, 8))
    image.paste("black", (2, 2, 4, 6))
    image.paste("white", (4, 2, 6, 6))
    image.save(tmp_path / "a.png")
    assert np.ptp(read_page(tmp_path / "a.png").pixels[0, 0]) == 255


def test_shrunken_page_keeps_its_true_size(tmp_path, picture):
    picture.save(tmp_path / "a.jpg", dpi=(300, 300))
    page = read_page(tmp_path / "a.jpg", 0, 48)
    assert (page.pixels.shape, page.dpi) == ((32, 48, 3), 150)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp", "webp", "avif", "heic", "pdf"])
@pytest.mark.parametrize("damage", ["missing", "empty", "text", "truncated"])
def test_bad_file_gets_one_line_that_names_it(tmp_path, picture, suffix, damage):
    path = tmp_path / f"bad.{suffix}"
    picture.save(path)
    whole = path.read_bytes()
    path.write_bytes({"text": b"hello", "truncated": whole[: len(whole) // 2]}.get(damage, b""))
    if damage == "missing":
        path.unlink()
    with pytest.raises(InputError, match=rf"bad\.{suffix}: ") as error:
        read_pages(path)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("size", [(13_000, 13_000), (50_000, 50_000), (31_000, 100)])
def test_huge_picture_is_refused_from_its_header(tmp_path, picture, size):
    picture.save(tmp_path / "a.png")
    data = bytearray((tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", *size)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(InputError, match="past the limit of 160 megapixels"):
        read_pages(tmp_path / "a.png")


def test_too_many_pages_are_refused(tmp_path, picture):
    picture.save(tmp_path / "a.tif", save_all=True, append_images=[picture] * MAX_PAGES)
    with pytest.raises(InputError, match="101 pages is past the limit"):
        read_pages(tmp_path / "a.tif")


def test_a_cameras_hif_file_is_a_picture(tmp_path, picture):
    picture.save(tmp_path / "a.HIF", "HEIF")
    assert ".hif" in images.SUFFIXES
    assert difference(tmp_path / "a.HIF", picture) < 2


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored(tmp_path, picture):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    renamed = srgb.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    swapped = renamed.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    for profile, colour in ((swapped, (60, 120, 180)), (srgb[:200], (180, 120, 60))):
        picture.save(tmp_path / "a.png", icc_profile=profile)
        assert read_page(tmp_path / "a.png").pixels[20, 20] == pytest.approx(colour, abs=2)


def test_a_jpeg_past_the_limit_is_halved_as_it_is_decoded(tmp_path, picture, monkeypatch):
    picture.save(tmp_path / "a.jpg", dpi=(600, 600))
    monkeypatch.setattr(images, "MAX_PIXELS", 5000)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2500)
    page = read_page(tmp_path / "a.jpg")
    assert (page.pixels.shape, page.dpi) == ((32, 48, 3), 300)


@pytest.mark.parametrize(
    ("size", "stated", "trusted"),
    [((3264, 2448), 300, None), ((96, 64), 180, None), ((2550, 3300), 300, 300)],
)
def test_a_photo_that_lost_its_exif_data_gives_no_dpi(tmp_path, size, stated, trusted):
    Image.new("L", size).save(tmp_path / "a.jpg", dpi=(stated, stated))
    assert read_page(tmp_path / "a.jpg").dpi == trusted


def pdf_of(path, content, *objects):
    """A page one inch square. `objects` are (dictionary, stream), numbered from 5 and named so."""
    names = " ".join(f"/X{n} {n} 0 R" for n in range(5, 5 + len(objects)))
    bodies = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]/Contents 4 0 R"
        b"/Resources<</XObject<<%b>>>>>>" % names.encode(),
    ]
    for keys, stream in (("", content), *objects):
        bodies.append(
            b"<<%b/Length %d>>stream\n%b\nendstream" % (keys.encode(), len(stream), stream)
        )
    numbered = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(bodies, 1))
    path.write_bytes(b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R>>")
    return path


def grey(side, more=""):
    keys = f"/Subtype/Image/Width {side}/Height {side}/ColorSpace/DeviceGray/BitsPerComponent 8"
    return keys + more, bytes(side * side)


def test_a_scan_inside_a_pdf_form_keeps_its_resolution(tmp_path):
    form = "/Subtype/Form/BBox[0 0 36 36]", b"36 0 0 36 0 0 cm /X6 Do"
    page = read_page(pdf_of(tmp_path / "a.pdf", b"2 0 0 2 0 0 cm /X5 Do", form, grey(200)))
    assert (page.pixels.shape, page.dpi) == ((200, 200, 3), pytest.approx(200))


def test_a_layered_pdf_has_the_resolution_of_its_mask(tmp_path):
    mask = "/Subtype/Image/Width 400/Height 400/ImageMask true", bytes(50 * 400)
    layers = grey(100), grey(50, "/Mask 7 0 R"), mask
    page = read_page(pdf_of(tmp_path / "a.pdf", b"72 0 0 72 0 0 cm /X5 Do /X6 Do", *layers))
    assert (page.pixels.shape, page.dpi) == ((400, 400, 3), pytest.approx(400))
