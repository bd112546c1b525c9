"""The assembly guide, in a real browser."""

import os
import shutil
from dataclasses import replace

import pypdfium2
import pytest
from playwright.sync_api import sync_playwright

import polypuzzle
from polypuzzle.generate import render_scan
from polypuzzle.model import Picture
from polypuzzle.report.steps import steps

MARKUP = "</script></svg><img src=x onerror=\"document.title='run'\">{{7*7}}"
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's guide offline. It must raise no error, and ask for no other file."""
    contexts, faults = [], []
    path = tmp_path / "guide.html"

    def visit(result, **device):
        polypuzzle.save(result, path)
        contexts.append(browser.new_context(offline=True, **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def in_frame(page):
    return sorted(page.locator("#frame .piece:visible title").all_text_contents())


def middle(page, side, step):
    box = page.locator(f'#{side} [data-step="{step}"] text').bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_keyboard_steps_through_the_assembly(visit, make_result):
    result = make_result()
    page, order = visit(result), steps(result)
    assert in_frame(page) == []
    for number, step in enumerate(order, 1):
        page.keyboard.press("ArrowRight")
        assert in_frame(page) == sorted(step.piece for step in order[:number])
        said = page.inner_text("#now")
        assert said.startswith(f"Piece {step.piece}.") and ("Flip" in said) == step.flipped
        assert f" {round(min(step.turn, 360 - step.turn))}°" in said
        assert ("anticlockwise" in said) == (step.turn > 180)
    for key, shown in [("ArrowRight", 8), ("ArrowLeft", 7), ("Home", 0), ("End", 8)]:
        page.keyboard.press(key)
        assert len(in_frame(page)) == shown


def test_pointing_on_one_side_lights_the_other(visit, make_result):
    page = visit(make_result())
    page.click("text=Show all")
    for step, here, there in [(2, "table", "frame"), (5, "frame", "table")]:
        twin = page.locator(f'#{there} [data-step="{step}"] path')
        before = twin.evaluate("path => getComputedStyle(path).fill")
        page.mouse.move(*middle(page, here, step))
        assert twin.evaluate("path => getComputedStyle(path).fill") != before
        assert page.locator(f"#{there} .lit").count() == 1


def test_a_hint_gives_away_one_piece_only(visit, make_result):
    result = make_result()
    page, order = visit(result), steps(result)
    page.click("text=Hints only")
    page.mouse.move(*middle(page, "table", 6))
    assert in_frame(page) == []
    page.mouse.click(*middle(page, "table", 6))
    assert in_frame(page) == [order[6].piece]
    assert page.locator("#list li:visible").count() == 1
    assert "against" not in page.inner_text("body")
    page.keyboard.press("h")
    page.emulate_media(media="print")
    assert in_frame(page) == sorted([order[6].piece, order[0].piece])


def test_an_id_with_markup_stays_text(visit, make_result):
    page = visit(make_result(MARKUP))
    for _ in range(8):
        page.click("#next")
    assert MARKUP in in_frame(page) and MARKUP in page.inner_text("#list")
    assert page.title() == "Assembly guide" and page.locator("img").count() == 0


def test_a_partial_result_shows_what_is_missing_and_left_over(visit, make_result):
    page = visit(make_result(left=2))
    assert page.locator("#frame .hole:visible").count() == 2
    assert sorted(page.locator("#table .left-over title").all_text_contents()) == ["7", "8"]
    assert "Left over (dashed red): 7, 8." in page.inner_text("#trouble")


def test_on_a_phone_the_photo_the_frame_and_the_buttons_are_in_view(visit, make_result, tmp_path):
    result = make_result()
    scan = render_scan(result.puzzle, part="pieces", dpi=40)
    scan.save(tmp_path / "table.jpg")
    picture = Picture(str(tmp_path / "table.jpg"), 0, scan.pixels.shape[1::-1], scan.pieces)
    page = visit(replace(result, puzzle=replace(result.puzzle, pictures=(picture,))), **PHONE)
    assert page.get_attribute("#table image", "href").startswith("data:image/jpeg")
    page.tap("#next")
    assert len(in_frame(page)) == 1
    page.touchscreen.tap(*middle(page, "table", 3))
    assert len(in_frame(page)) == 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    frame, bar = (page.locator(part).bounding_box() for part in ("#frame", "nav"))
    assert frame["y"] + frame["height"] <= bar["y"] <= 700 - bar["height"]


def test_print_has_every_step_and_no_buttons(visit, make_result):
    page = visit(make_result())
    text = pypdfium2.PdfDocument(page.pdf())[0].get_textpage().get_text_bounded()
    assert all(f"Piece {number}." in text for number in range(1, 9)) and "Next" not in text
    page.emulate_media(media="print")
    assert len(in_frame(page)) == 8


def test_without_scripts_the_whole_answer_is_shown(visit, make_result):
    assert len(in_frame(visit(make_result(), java_script_enabled=False))) == 8
