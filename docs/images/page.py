"""Draws page.png, the page on a laptop and on a phone: python -m docs.images.page"""

import base64
import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.web import chromium, serving

WIDTH, HEIGHT = 1100, 525
STEP = 11
SCENE = """<body style="margin: 0; display: flex; gap: 22px; align-items: center; height: 100vh;
justify-content: center; background: #fff">
<img src="{}" style="width: 784px; border: 8px solid #22303c; border-radius: 14px">
<img src="{}" style="width: 254px; border: 8px solid #22303c; border-radius: 24px">"""


def shot(page: Page) -> str:
    page.wait_for_timeout(1000)
    return "data:image/png;base64," + base64.b64encode(page.screenshot()).decode()


with serving() as address, chromium() as browser:
    laptop = browser.new_page(viewport={"width": 1060, "height": 660})
    laptop.goto(address)
    laptop.click("[data-sample=scans]")
    laptop.wait_for_selector("#marks path")
    laptop.mouse.move(0, 0)
    found = shot(laptop)

    phone = browser.new_page(viewport={"width": 375, "height": 724}, is_mobile=True, has_touch=True)
    phone.goto(laptop.url)
    phone.tap("#solve")
    for _ in range(STEP):
        phone.frame_locator("iframe").locator("#next").tap(timeout=300_000)

    scene = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    scene.set_content(SCENE.format(found, shot(phone)))
    picture = Image.open(io.BytesIO(scene.screenshot())).convert("RGB")
    few = picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    few.save(Path(__file__).with_suffix(".png"), optimize=True)
