"""Draws the pictures of the guide and the README: python -m docs.images.draw [NAME...]

Each page's own commands are run, and what they write is laid out side by side. NAME is a page of
the guide, or `page` for the screenshots, which need Chromium.
"""

import base64
import contextlib
import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2
from PIL import Image, ImageChops, ImageFilter
from playwright.sync_api import Page

from benchmarks.web import chromium, serving

HERE = Path(__file__).resolve().parent
GUIDE, SAMPLES = HERE.parent / "guide", HERE.parent.parent / "samples"
WIDTH, GAP = 1100, 24  # pixels
STEP = 11  # of the guide on the phone
SCENE = """<body style="margin: 0; display: flex; gap: 22px; align-items: center; height: 100vh;
justify-content: center; background: #fff">
<img src="{}" style="width: 784px; border: 8px solid #22303c; border-radius: 14px">
<img src="{}" style="width: 254px; border: 8px solid #22303c; border-radius: 24px">"""


def run_examples(name: str, cut_files: str = "svg") -> None:
    for command in re.findall(r"^\$ (.*)", (GUIDE / f"{name}.md").read_text("utf-8"), re.MULTILINE):
        subprocess.run(command.replace(".svg", f".{cut_files}"), shell=True)


def opened(path: str | Path) -> Image.Image:
    """On white. A cut file's hairlines are thickened, so that they still show when it is shrunk."""
    if str(path).endswith(".pdf"):
        drawn = pypdfium2.PdfDocument(path)[0].render(scale=2).to_pil().convert("RGB")
        return drawn if "print" in str(path) else drawn.filter(ImageFilter.MinFilter(3))
    picture = Image.open(path).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def save(name: str, *pictures: Image.Image, width: int = WIDTH) -> None:
    """Side by side, at one height."""
    room = width - GAP * (len(pictures) - 1)
    height = int(room / sum(each.width / each.height for each in pictures))
    row, left = Image.new("RGB", (width, height), "white"), 0
    for each in pictures:
        size = round(each.width * height / each.height), height
        row.paste(each.resize(size, Image.Resampling.LANCZOS), (left, 0))
        left += size[0] + GAP
    if name.endswith(".png"):
        row = row.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    row.save(HERE / name, optimize=True, quality=85)


def jigsaw() -> None:
    run_examples("jigsaw")
    save("jigsaw.jpg", *map(opened, ("photo-01.jpg", "photo-02.jpg", "picture.png")))


def stuck() -> None:
    run_examples("stuck")
    save("stuck.jpg", opened("lit.jpg"), opened("places.jpg"))


def frame() -> None:
    run_examples("frame")
    save("frame.jpg", opened("answer.jpg"))


def fragments() -> None:
    run_examples("fragments")
    scan = opened("scan.jpg")
    without_tray = scan.crop((round(0.485 * scan.width), 0, *scan.size))
    save("fragments.jpg", without_tray, opened("mended.png"), width=900)


def gift() -> None:
    run_examples("gift", cut_files="pdf")
    printed = opened("gift-print.pdf")
    save("gift-jigsaw.jpg", printed, ImageChops.multiply(printed, opened("gift.pdf")))
    save("gift-tray.png", opened("tray.pdf"), width=700)


def nesting() -> None:
    run_examples("nesting", cut_files="pdf")
    sheets = map(opened, sorted(Path().glob("cut*.pdf")))
    card = (236, 226, 206)
    save("nesting.png", *(ImageChops.multiply(s, Image.new("RGB", s.size, card)) for s in sheets))


def backtracking() -> None:
    run_examples("backtracking")
    shutil.copy("tree.svg", HERE / "backtracking.svg")


def shot(page: Page) -> str:
    page.wait_for_timeout(1000)
    return "data:image/png;base64," + base64.b64encode(page.screenshot()).decode()


def page() -> None:
    with serving() as address, chromium() as browser:
        laptop = browser.new_page(viewport={"width": 1060, "height": 660})
        laptop.goto(address)
        laptop.click("[data-sample=scans]")
        laptop.wait_for_selector("#marks path")
        laptop.wait_for_selector("#solve:enabled")
        laptop.mouse.move(0, 0)
        found = shot(laptop)

        screen = {"width": 375, "height": 724}
        phone = browser.new_page(viewport=screen, is_mobile=True, has_touch=True)
        phone.goto(laptop.url)
        phone.tap("#solve")
        for _ in range(STEP):
            phone.frame_locator("iframe").locator("#next").tap(timeout=300_000)

        scene = browser.new_page(viewport={"width": WIDTH, "height": 525})
        scene.set_content(SCENE.format(found, shot(phone)))
        save("page.png", Image.open(io.BytesIO(scene.screenshot())))


for draw in jigsaw, stuck, frame, fragments, gift, nesting, backtracking, page:
    if draw.__name__ in sys.argv[1:] or not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            shutil.copytree(SAMPLES, "samples")
            draw()
