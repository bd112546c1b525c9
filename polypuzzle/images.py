"""Picture files as upright RGB pixels, with what the file says about its scale and its camera."""

from __future__ import annotations

import io
import math
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polypuzzle.model import InputError

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

_FORMATS = {
    "PNG": (".png",),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "TIFF": (".tif", ".tiff"),
    "BMP": (".bmp",),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
}
SUFFIXES = frozenset({".pdf"}.union(*_FORMATS.values()))
KINDS = "PNG, JPEG, TIFF, BMP, WebP, AVIF, HEIC"  # for messages

MAX_PIXELS = 160_000_000  # a page; A3 at 600 dpi is 70 million
HALVED_FROM = 100_000_000  # pixels of a camera's JPEG; its lens shows no more than a quarter
MAX_SIDE = 30_000  # pixels; OpenCV's resampling stops at 32,767
MAX_PAGES = 100
MAX_BYTES = 2**30
SCANNER_DPI = (99, 10_000)  # 72 and 96 are what programs write when they do not know
SCANNER_SETTINGS = (100, 150, 200, 240, 300, 360, 400, 500, 600, 720, 800, 1200, 2400, 4800)  # dpi
CAMERA_DPI = (144, 180, 314, 350)  # what cameras and photo editors write, and no scanner
SENSORS, SMALLEST_PHOTO = (4 / 3, 3 / 2, 16 / 9), 3000  # a photo's proportions; its long side
CROPPED = 0.006  # by which a sensor's proportions are off; Letter is 0.03 from 4:3
JPEG_BLOCK = 8  # pixels; a camera's long side is whole blocks, and a cropped scan's seldom is
DRAWING_DPI = 300  # for a PDF page that holds no picture
FORM_DEPTH = 8  # of forms within forms in a PDF, in which pictures are sought
LAYER = 0.2  # of a PDF's page: the least that the mask of a layered scan covers
NOT_A_PAGE = 0b101  # the bits of a TIFF's NewSubfileType that mark a preview and a mask
PREVIEW = 0.9  # of a page's width: the most that its preview has
SAME_SHAPE = 0.02  # by which rounding makes the proportions of a picture and its copy differ
GLANCE, SAME_COLOUR = (24, 24), 25  # pixels, and the levels within which the two agree at that size
QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
FILM_DIAGONAL = math.hypot(36, 24)  # mm, of the frame that EXIF's equivalent focal length means


@dataclass(frozen=True)
class Page:
    """`pixels` is height × width × 3, RGB, 8 bits, and upright.

    `dpi` is given only where it may be a scanner's. It is `scanned` if it is also one of a
    scanner's settings, and not a screenshot's or what follows from the size of a PDF's page.
    `focal` is a camera's focal length in pixels. `opaque` is the file's alpha, if it has one.
    """

    pixels: np.ndarray
    dpi: float | None = None
    focal: float | None = None
    scanned: bool = False
    opaque: np.ndarray | None = None


def page_numbers(path: str | os.PathLike[str]) -> list[int]:
    """Which of a file's pictures, counted from 0, are pages and not previews of them."""
    with _opened(path) as file:
        # Further frames in other formats are previews, depth maps or animation.
        count = len(file) if _is_pdf(path) else file.n_frames if file.format == "TIFF" else 1
        if count > MAX_PAGES:
            raise InputError(f"{count:,} pages is past the limit of {MAX_PAGES}. Split the file.")
        if _is_pdf(path) or count == 1:
            return list(range(count))
        return _without_previews(file, count) or [0]


def _without_previews(tiff: Any, count: int) -> list[int]:
    """A preview is marked as one, or else is a smaller copy of another page."""
    import numpy as np
    from PIL import ExifTags, Image

    sizes = {}
    for page in range(count):
        tiff.seek(page)
        if not tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & NOT_A_PAGE:
            sizes[page] = tiff.size

    @cache
    def glance(page: int) -> np.ndarray:
        tiff.seek(page)
        _check_size(*tiff.size)
        return np.asarray(_as_rgb(tiff).resize(GLANCE, Image.Resampling.BILINEAR), int)

    def is_copy(small: int, large: int) -> bool:
        across, down = np.divide(sizes[small], sizes[large])
        is_shrunk = across < PREVIEW and math.isclose(across, down, rel_tol=SAME_SHAPE)
        return is_shrunk and abs(glance(small) - glance(large)).max() < SAME_COLOUR

    return [page for page in sizes if not any(is_copy(page, other) for other in sizes)]


def read_page(path: str | os.PathLike[str], page: int = 0, max_side: int | None = None) -> Page:
    """One page, counted from 0, shrunk if need be so that neither side is past `max_side`."""
    import numpy as np

    with _opened(path) as file:
        image, dpi, focal = _render(file, page) if _is_pdf(path) else _decode(file, page)
        has_alpha = image.has_transparency_data and not max_side
        opaque = np.asarray(image.convert("RGBA").getchannel("A")) if has_alpha else None
        image, width = _as_rgb(image), image.width
        if max_side:
            image.thumbnail((max_side, max_side))
        shrink = image.width / width
        scanned = not _is_pdf(path) and round(dpi or 0) in SCANNER_SETTINGS
        dpi, focal = dpi and dpi * shrink, focal and focal * shrink
        is_cut_out = opaque is not None and opaque.min() < 128
        return Page(np.asarray(image), dpi, focal, scanned, opaque if is_cut_out else None)


def has_shape(pixels: np.ndarray, size: tuple[int, int]) -> bool:
    """Whether these may be a picture that was once read at `size`, however they are shrunk."""
    return math.isclose(pixels.shape[1] / pixels.shape[0], size[0] / size[1], rel_tol=SAME_SHAPE)


def encoded(pixels: np.ndarray, suffix: str, signature: bytes = b"") -> bytes:
    """A PNG file, or for any other `suffix` a JPEG. It bears the `signature` among its notes."""
    from PIL import Image, PngImagePlugin

    file, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    if signature:
        notes.add_text("Software", signature)
    kind = "PNG" if suffix.lower() == ".png" else "JPEG"
    Image.fromarray(pixels).save(
        file, kind, pnginfo=notes, comment=signature, compress_level=3, quality=90
    )
    return file.getvalue()


def _is_pdf(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".pdf"


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Any]:
    """The open PDF document or Pillow image. Any failure inside becomes an `InputError`."""
    import pillow_heif
    import pypdfium2
    from PIL import Image, JpegImagePlugin

    pillow_heif.register_heif_opener()
    try:
        size = os.path.getsize(path)
        if size == 0:
            raise InputError("the file is empty. Save or copy the picture again.")
        if size > MAX_BYTES:
            raise InputError(f"the file is past the limit of {MAX_BYTES >> 30} GB. Scan smaller.")
        with warnings.catch_warnings(action="ignore"), open(path, "rb") as stream:
            if _is_pdf(path):
                with closing(pypdfium2.PdfDocument(stream)) as document:
                    yield document
            elif stream.peek().startswith(b"\xff\xd8\xff"):
                # `Image.open` would refuse a large one, before it could be told to shrink it.
                yield JpegImagePlugin.JpegImageFile(stream)
            else:
                yield Image.open(stream, formats=list(_FORMATS))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Image.DecompressionBombError:
        raise InputError(f"{path}: {_TOO_LARGE}") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{path}: not a picture that can be read. Use {KINDS} or PDF.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}. Check the name.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, KeyError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path}: the picture is damaged or cut short ({cause}). Save or copy it again."
        ) from None


_TOO_LARGE = (
    f"the picture is past the limit of {MAX_PIXELS // 10**6} megapixels, or {MAX_SIDE:,} pixels a"
    " side. Scan at a lower resolution; 300 dpi is plenty."
)


def _check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(_TOO_LARGE)


def _decode(image: Image.Image, page: int) -> tuple[Image.Image, float | None, float | None]:
    from PIL import ExifTags, ImageOps

    if page:
        image.seek(page)
    if image.format != "JPEG":
        _check_size(*image.size)
    shot = image.getexif().get_ifd(ExifTags.IFD.Exif)
    from_camera = ExifTags.Base.FocalLength in shot or ExifTags.Base.ExposureTime in shot
    focal = float(shot.get(ExifTags.Base.FocalLengthIn35mmFilm, 0))
    across, down = _upright_dpi(image)
    from_camera = from_camera or _is_stray(across, image)
    if image.width * image.height > (HALVED_FROM if from_camera else MAX_PIXELS):
        width = image.width
        image.draft(None, (width // 2, image.height // 2))
        across, down = (dpi * image.width / width for dpi in (across, down))
    _check_size(*image.size)
    ImageOps.exif_transpose(image, in_place=True)
    image = _in_srgb(image)
    scanned = not from_camera and all(SCANNER_DPI[0] < d < SCANNER_DPI[1] for d in (across, down))
    if scanned and across != down:  # oblong pixels
        dpi = min(across, down)
        image = image.resize((round(image.width * dpi / across), round(image.height * dpi / down)))
    return (
        image,
        min(across, down) if scanned else None,
        focal / FILM_DIAGONAL * math.hypot(*image.size) or None,
    )


def _is_stray(dpi: float, image: Image.Image) -> bool:
    """Whether a dpi is that of a photo which has lost the rest of its EXIF data."""
    short, long = sorted(image.size)
    fits_a_sensor = any(math.isclose(long / short, shape, rel_tol=CROPPED) for shape in SENSORS)
    is_a_sensors = fits_a_sensor and long >= SMALLEST_PHOTO and long % JPEG_BLOCK == 0
    is_photo = round(dpi) in CAMERA_DPI or is_a_sensors
    return is_photo and image.format in ("JPEG", "HEIF")


def _in_srgb(image: Image.Image) -> Image.Image:
    """By the colour profile that it holds. One that is damaged, or does not fit, is ignored."""
    from PIL import ImageCms

    if not (held := image.info.get("icc_profile")) or image.mode not in ("RGB", "RGBA", "CMYK"):
        return image
    with suppress(ImageCms.PyCMSError, OSError):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(held))
        if not (profile.profile.profile_description or "").startswith("sRGB"):
            mode = "RGBA" if image.mode == "RGBA" else "RGB"
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, profile, srgb, outputMode=mode) or image
    return image


def _upright_dpi(image: Image.Image) -> tuple[float, float]:
    """Across and down, as the picture will be once it is turned upright. Ask before loading it."""
    from PIL.ExifTags import Base

    exif = image.getexif()
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if image.format in ("JPEG", "MPO") and not image.info.get("jfif_unit"):
        # Pillow then takes both from EXIF's XResolution.
        x, y = (float(exif.get(tag, 0)) for tag in (Base.XResolution, Base.YResolution))
        down = across * y / x if x > 0 and y > 0 else down
    return (down, across) if exif.get(Base.Orientation) in QUARTER_TURNS else (across, down)


def _render(document: Any, number: int) -> tuple[Image.Image, float | None, None]:
    """A PDF page, at the resolution of the scan that it holds, or of that scan's finest layer."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    page = document[number]
    width, height = page.get_size()  # in points
    layers = [_layer(each) for each in page.get_objects([FPDF_PAGEOBJ_IMAGE], FORM_DEPTH)]
    dpi = float(DRAWING_DPI)
    if any(covered > width * height / 2 for covered, _ in layers):
        largest = max(covered for covered, _ in layers)
        layers += [(largest, pixels) for pixels in _masks(document, number, layers)]
        dpi = max(72 * math.sqrt(n / area) for area, n in layers if area > LAYER * width * height)
    _check_size(width * dpi / 72, height * dpi / 72)
    # The size is rounded up, and a scan that gains a row by it would be resampled.
    image = page.render(scale=dpi / 72 * (1 - 1e-6)).to_pil()
    return image, dpi if dpi > SCANNER_DPI[0] else None, None


def _layer(picture: Any) -> tuple[float, int]:
    """The square points that a picture in a PDF covers, and its pixels."""
    area, holder = 1.0, picture
    while holder is not None:
        a, b, c, d, *_ = holder.get_matrix().get()
        area, holder = area * abs(a * d - b * c), holder.container
    return area, math.prod(picture.get_px_size())


def _masks(document: Any, number: int, layers: list[tuple[float, int]]) -> set[int]:
    """The pixels of each mask of a page's pictures, for which PDFium has no call.

    It writes the page out with each picture's size in plain text, so they are read from that.
    """
    import pypdfium2

    if len(layers) < 2:
        return set()
    with closing(pypdfium2.PdfDocument.new()) as alone, io.BytesIO() as written:
        alone.import_pages(document, [number])
        alone.save(written)
        sizes = re.findall(rb"/Height (\d+)\b.{0,400}?/Width (\d+)\b", written.getvalue())
    return {int(down) * int(across) for down, across in sizes} - {pixels for _, pixels in layers}


def _as_rgb(image: Image.Image) -> Image.Image:
    import numpy as np
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        values = np.asarray(image, np.float32)
        values = np.nan_to_num(values, posinf=0, neginf=0).clip(0)
        image = Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        backed = Image.new("RGB", image.size, _absent_colour(image))
        backed.paste(image, mask=alpha)
        return backed
    return image if image.mode == "RGB" else image.convert("RGB")


def _absent_colour(image: Image.Image) -> tuple[int, ...]:
    """A background for what is transparent: the pure colour farthest from all that is opaque."""
    import numpy as np
    from PIL import Image

    sample = np.asarray(image.resize((256, 256), Image.Resampling.NEAREST), int).reshape(-1, 4)
    opaque = sample[sample[:, 3] > 127, :3]
    pure = np.array(list(product((0, 255), repeat=3)))
    nearest = np.linalg.norm(opaque[:, None] - pure, axis=2).min(axis=0, initial=np.inf)
    return tuple(pure[nearest.argmax()].tolist())
