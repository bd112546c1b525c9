"""The assembly guide, in a real browser."""

import io
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from polypuzzle.report import render
from polypuzzle.report.assembly import turned_over
from polypuzzle.report.steps import steps

MARKUP = "</script></svg><img src=x onerror=\"document.title='run'\">{{7*7}}"
PHONE = {"viewport": {"width": 375, "height": 553}, "is_mobile": True, "has_touch": True}
LAPTOP = {"viewport": {"width": 1366, "height": 650}}

each_device = pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])


@pytest.fixture(scope="module")
def guide_of():
    """Draws each result once, for all the tests and devices that show it."""
    drawn = []

    def guide_of(result):
        if not any(known == result for known, _ in drawn):
            drawn.append((result, render(result, ".html")))
        return next(guide for known, guide in drawn if known == result)

    return guide_of


@pytest.fixture
def visit(browser, guide_of, tmp_path):
    """Opens a result's guide offline. It must raise no error, and ask for no other file."""
    contexts, faults = [], []
    path = tmp_path / "guide.html"
    own = path.as_uri(), "data:"

    def visit(result, fragment="", **device):
        path.write_bytes(guide_of(result))
        contexts.append(browser.new_context(offline=True, reduced_motion="reduce", **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def on_two_scans(make_result, scanned):
    return scanned(make_result(), scans=2)


def in_frame(page):
    return sorted(page.locator("#frame .piece:visible title").all_text_contents())


def boxes(page, *selectors):
    script = "all => all.map(one => document.querySelector(one).getBoundingClientRect().toJSON())"
    return page.evaluate(script, selectors)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def middle(page, side, step):
    return centre(page.locator(f'#{side} [data-piece="{step}"] text'))


def go_to(page, name):
    page.fill("#find", name)
    page.keyboard.press("Enter")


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
    assert said.endswith("This is the last one.") and page.inner_text("#next") == "Finish"
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#now") == "Finished: every piece is in its place."
    for key, shown in [("ArrowRight", 8), ("ArrowLeft", 8), ("ArrowLeft", 7)]:
        page.keyboard.press(key)
        assert len(in_frame(page)) == shown


def test_pieces_are_ticked_off_in_any_order_and_stay_so_when_the_tab_is_closed(visit, make_result):
    page, order = visit(make_result()), [step.piece for step in steps(make_result())]
    for piece in (order[1], order[5]):
        go_to(page, piece)
        page.click("#tick")
    for _ in range(3):  # back to the start, the first step, and past the second
        page.click("#next")
    later = page.context.new_page()
    later.goto(page.url.partition("#")[0])
    assert later.inner_text("#now").startswith(f"Piece {order[2]}.")
    assert in_frame(later) == sorted([*order[:3], order[5]])
    assert later.inner_text("#count") == "4 of 8"
    for left in (4, 0):  # it asks first
        later.click("#restart")
        assert len(in_frame(later)) == left


def test_nothing_is_shown_until_the_guide_knows_what_to_hide(browser, make_result):
    guide = render(make_result(), ".html").decode()
    with browser.new_page() as page:
        page.set_content(guide[: guide.rindex("<script")])
        assert page.locator("#frame .piece").count() == 8 and in_frame(page) == []


def test_a_hint_is_shown_with_a_corner_to_find_it_from(visit, make_result):
    page = visit(make_result(pieces=200), "#view=hints", **PHONE)
    for name in ("7", "137"):
        go_to(page, name)
        view, whole, label = (
            page.locator(f"#frame {part}").bounding_box()
            for part in ("> svg", ".opening", ".marks .current text")
        )
        xs, ys = ((whole[at], whole[at] + whole[n]) for at, n in (("x", "width"), ("y", "height")))
        corners = ({"x": x, "y": y, "width": 0, "height": 0} for x in xs for y in ys)
        assert within(label, view) and any(within(corner, view) for corner in corners)
        across = 100 * (label["x"] + label["width"] / 2 - xs[0]) / whole["width"]
        said = re.search(r"(\d+)% across", page.inner_text("#now"))
        assert int(said[1]) == pytest.approx(across, abs=1)


def test_pointing_on_one_side_lights_the_other(visit, make_result):
    page = visit(make_result())
    page.click("text=Show all")
    for step, here, there in [(2, "table", "frame"), (5, "frame", "table")]:
        page.mouse.move(*middle(page, here, step))
        twin = page.get_attribute(f'#{there} [data-piece="{step}"] path', "d")
        assert page.locator(f"#{there} .lit .casing").get_attribute("d") == twin
    page.click("text=Step by step")
    page.mouse.move(*middle(page, "table", 2))
    assert page.locator("#table .lit").count() == 1 and page.locator("#frame .lit").count() == 0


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
    assert "Left over (dashed red): pieces 7, 8." in page.inner_text("#trouble")


def test_print_has_every_step_and_no_buttons(visit, make_result):
    page = visit(make_result())
    text = pypdfium2.PdfDocument(page.pdf())[0].get_textpage().get_text_bounded()
    assert all(f"Piece {number}." in text for number in range(1, 9)) and "Next" not in text
    page.emulate_media(media="print")
    assert len(in_frame(page)) == 8


def test_print_has_the_whole_pictures_whatever_the_zoom(visit, make_result):
    page = visit(make_result(pieces=60), "#step=5", **PHONE)
    text = pypdfium2.PdfDocument(page.pdf())[0].get_textpage().get_text_bounded()
    on_pictures = Counter(re.findall(r"\d+", text.split("placed")[1].split("Steps")[0]))
    assert sum(count == 2 for count in on_pictures.values()) > 50  # a few run together


def test_without_scripts_the_whole_answer_is_shown(visit, make_result):
    assert len(in_frame(visit(make_result(), java_script_enabled=False))) == 8


@each_device
def test_a_reload_keeps_the_step_the_view_and_the_hints(visit, make_result, device):
    page = visit(make_result(), **device)
    for control in ("#next", "#next", "#next", "text=Hints only"):
        page.click(control)
    go_to(page, steps(make_result())[6].piece)
    before = in_frame(page), page.inner_text("nav")
    page.reload()
    assert (in_frame(page), page.inner_text("nav")) == before and len(before[0]) == 3
    page.click("text=Step by step")
    page.reload()
    assert page.inner_text("#count") == "3 of 8" and len(in_frame(page)) == 3


def test_an_address_from_another_puzzle_does_no_harm(visit, make_result):
    page = visit(make_result(), "#view=constructor&step=99&hints=77_x&piece=50&over=1&zoom=1e999_q")
    assert page.inner_text("#count") == "0 of 8" and in_frame(page) == []


@each_device
def test_choosing_a_piece_shows_only_it_and_keeps_the_place(visit, make_result, device):
    page, order = visit(make_result(), **device), steps(make_result())
    page.click("#next")
    page.click("#table [data-zoom='-1']")
    page.click("#table [data-zoom='-1']")
    press = page.touchscreen.tap if device is PHONE else page.mouse.click
    press(*middle(page, "table", 6))
    assert in_frame(page) == sorted([order[0].piece, order[6].piece])
    assert "against" not in page.inner_text("#now")
    page.click("text=Back to step 1")
    assert in_frame(page) == [order[0].piece]
    go_to(page, order[4].piece)
    page.click("text=Go on from here")
    assert len(in_frame(page)) == 5


def test_keys_that_scroll_change_nothing(visit, make_result):
    page = visit(make_result())
    for view in ("Step by step", "Hints only"):
        page.click(f"text={view}")
        page.keyboard.press("ArrowRight")
        before = page.url, in_frame(page)
        for key in ("ArrowDown", "ArrowUp", "End", "PageDown", "Home"):
            page.keyboard.press(key)
            assert (page.url, in_frame(page)) == before


def touch(page, *paths):
    """Move a finger along each path, from its first point to its second."""
    session = page.context.new_cdp_session(page)
    for kind, time in [("Start", 0), *(("Move", n / 4) for n in range(1, 5)), ("End", None)]:
        points = [] if time is None else [np.add(a, np.subtract(b, a) * time) for a, b in paths]
        fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    page.evaluate("new Promise(requestAnimationFrame)")


def test_a_swipe_lights_and_chooses_nothing(visit, make_result):
    page = visit(make_result(), **PHONE)
    x, y = middle(page, "table", 3)
    touch(page, [(x, y), (x, y - 90)])
    assert page.evaluate("scrollY") > 0
    assert page.locator(".lit, .current").count() == 0


def test_a_pinch_zooms_and_a_drag_then_moves_the_picture(visit, make_result):
    page = visit(make_result(), **PHONE)
    piece = page.locator('#table [data-piece="3"] path')
    (x, y), before = centre(page.locator("#table > svg")), piece.bounding_box()
    touch(page, [(x - 20, y), (x - 80, y)], [(x + 20, y), (x + 80, y)])
    zoomed = piece.bounding_box()
    assert zoomed["width"] > 2 * before["width"]
    touch(page, [(x, y), (x + 40, y - 40)])
    moved = piece.bounding_box()
    assert (moved["x"] - zoomed["x"], moved["y"] - zoomed["y"]) == pytest.approx((40, -40), abs=2)
    assert page.locator(".lit, .current").count() == 0


def within(inner, outer):
    return all(
        outer[start] - 1 <= inner[start] <= outer[start] + outer[span] - inner[span] + 1
        for start, span in (("x", "width"), ("y", "height"))
    )


@each_device
def test_among_200_pieces_any_can_be_found_and_read(visit, make_result, device):
    page = visit(make_result(pieces=200), **device)
    for name in ("7", "137", "200"):
        go_to(page, name)
        assert page.inner_text("#now").startswith(f"Piece {name}.")
        for side in ("#table", "#frame"):
            window, mark = page.locator(f"{side} > svg"), page.locator(f"{side} .marks .current")
            assert within(mark.locator(".casing").bounding_box(), window.bounding_box())
            assert mark.locator("text").bounding_box()["height"] >= 13
    heights = page.locator("#table .piece text").evaluate_all(
        "texts => texts.map(text => text.getBoundingClientRect().height)"
    )
    assert np.median(heights) >= 11
    go_to(page, "201")
    assert page.inner_text("#now") == "There is no piece “201”."


def test_a_long_id_is_found_by_any_telling_part(visit, make_result):
    page = visit(make_result("kitchen-table-left-wing-piece", "kitchen-table-right-wing-piece"))
    assert len(set(page.locator("#table .piece text").all_text_contents())) == 8
    go_to(page, "Kitchen")
    assert page.inner_text("#now").startswith("2 pieces have")
    go_to(page, "right")
    assert page.inner_text("#now").startswith("Piece kitchen-table-right-wing-piece.")


@pytest.mark.parametrize("size", [(375, 553), (320, 480), (667, 320), (1366, 650)])
def test_the_place_is_never_covered_even_under_a_banner(visit, on_two_scans, size):
    result = on_two_scans
    reason = "the time ran out, and the pieces that are left fit nowhere; " * 3
    result = replace(result, status="partial", placements=result.placements[:6], reason=reason)
    screen = {"x": 0, "y": 0, "width": size[0], "height": size[1]}
    page = visit(result, **(PHONE | {"viewport": {"width": size[0], "height": size[1]}}))
    for _ in range(6):
        page.tap("#next")
        table, frame, bar, place = boxes(
            page, "#table > svg", "#frame > svg", "nav", "#frame .casing"
        )
        assert within(place, frame)
        assert all(within(box, screen) for box in (table, frame, bar))
        assert any(
            frame[at] + frame[n] <= bar[at] + 1 for at, n in (("x", "width"), ("y", "height"))
        )
        assert frame["width"] * frame["height"] > 0.18 * size[0] * size[1]
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def colours_in(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)


def test_later_neighbours_do_not_paint_over_the_current_outline(visit, make_result):
    page = visit(make_result(), "#view=all&piece=1")
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB")).astype(int)
    points = page.locator('#frame [data-piece="1"] path').evaluate(
        """path => [...Array(40).keys()].map(n => {
            const at = path.getPointAtLength(n / 40 * path.getTotalLength());
            const { x, y } = at.matrixTransform(path.getScreenCTM());
            return [Math.floor(y), Math.floor(x)];
        })"""
    )
    assert np.abs(pixels[*np.transpose(points)] - (0x0B, 0x57, 0xD0)).max() < 40


def test_a_hole_is_hatched_on_white_unlike_any_piece(visit, make_result):
    page = visit(make_result(left=1), "#view=all")
    x, y = centre(page.locator("#frame .hole"))
    clip = {"x": x - 10, "y": y - 10, "width": 20, "height": 20}
    green = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=clip))))[..., 1]
    assert (green == 255).mean() > 0.3 and (green < 100).mean() > 0.05


@each_device
def test_a_hint_without_a_frame_shows_a_neighbour(visit, groups, device):
    page, step = visit(groups, "#view=hints", **device), steps(groups)[5]
    go_to(page, step.piece)
    assert in_frame(page) == sorted([step.piece, step.beside])
    assert page.inner_text("#now").endswith(f"It joins piece {step.beside}.")
    assert page.locator("#frame .ground:visible").count() == len(groups.outline)
    neighbour = page.locator("#frame .near path").bounding_box()
    assert within(neighbour, page.locator("#frame > svg").bounding_box())


def test_groups_are_begun_in_words_and_left_over_pieces_can_be_found(visit, groups):
    page = visit(groups, "#step=13")
    assert page.inner_text("#now").endswith("It starts group 2.")
    go_to(page, groups.unplaced[0])
    assert page.inner_text("#now") == f"Piece {groups.unplaced[0]}. No place was found for it."
    assert page.locator("#list .left-over").count() == 8


def test_a_piece_can_be_chosen_by_keyboard(visit, make_result):
    page = visit(make_result(), "#view=hints")
    for _ in range(5):
        page.keyboard.press("Tab")
    reached = set()
    for key in ["Up", "Left", "Left", "Down", "Down", "Right", "Right", "Up"]:
        page.keyboard.press(f"Arrow{key}")
        reached.add(page.get_attribute("#table > svg", "aria-activedescendant"))
    assert len(reached) >= 4 and in_frame(page) == []
    under = page.get_attribute("#table > svg", "aria-activedescendant")
    page.keyboard.press("Enter")
    assert in_frame(page) == [page.text_content(f"#{under} title")]


@each_device
def test_when_most_pieces_flip_the_frame_can_be_turned_instead(visit, flipping, device):
    assert visit(flipping(4)).locator("#over").count() == 0
    result = flipping(6)
    page = visit(result, "#view=all", **device)
    (left, _), before = centre(page.locator("#frame > svg")), middle(page, "frame", 2)
    page.click("text=flip 2 pieces instead of 6")
    page.reload()
    after = centre(page.locator('#frame [data-piece="2"] text'))
    assert after == pytest.approx((2 * left - before[0], before[1]), abs=2)
    assert page.locator("#frame .flip:visible").count() == 2
    said = dict(line.split(". ", 1) for line in page.locator("#list li").all_inner_texts())
    for step in steps(turned_over(result)):
        words = said[f"Piece {step.piece}"]
        assert ("Flip" in words) == step.flipped
        way = "anticlockwise" if step.turn > 180 else "clockwise"
        assert f" {round(min(step.turn, 360 - step.turn))}° {way}" in words


@each_device
def test_the_print_appears_piece_by_piece_and_the_scan_is_named(visit, on_two_scans, device):
    result = on_two_scans
    page, covered = visit(result, "#view=hints&zoom=0_-9", **device), []
    for step in steps(result)[:2]:
        page.click("#next")
        [name] = [Path(p.path).name for p in result.puzzle.pictures if step.piece in p.pieces]
        assert page.inner_text("#now").startswith(f"Piece {step.piece}, in {name}.")
        assert page.inner_text("#table figcaption") == name
        covered.append((np.ptp(colours_in(page.locator("#frame > svg")), axis=2) > 25).mean())
    page.keyboard.press("a")
    page.keyboard.press("ArrowRight")
    whole = (np.ptp(colours_in(page.locator("#frame > svg")), axis=2) > 25).mean()
    assert 0 < covered[0] < covered[1] < 0.6 * whole
    assert page.locator("#frame .piece text:visible").count() == 0
    page.click("#numbers")
    assert page.locator("#frame .piece text:visible").count() == 7


def test_the_guide_works_in_a_sandboxed_frame_of_another_page(browser, make_result):
    guide = {"body": render(make_result(), ".html"), "content_type": "text/html"}
    host = """<iframe src="guide" sandbox="allow-scripts" width="375" height="550"></iframe>"""
    page = browser.new_page()
    page.route("**/host", lambda route: route.fulfill(body=host, content_type="text/html"))
    page.route("**/guide", lambda route: route.fulfill(**guide))
    page.goto("http://localhost/host")  # answered by the routes, with no server
    inner = page.frames[1]
    page.evaluate("void (told = new Promise(done => (onmessage = event => done(event.data))))")
    inner.click("#next")
    assert page.evaluate("told") == {"guide": "#view=steps&step=1"}
    assert inner.evaluate("location.hash") == "#view=steps&step=1"
    page.close()


def test_an_unsure_seam_shows_once_both_its_pieces_do(visit, guess):
    page = visit(guess, **LAPTOP)
    assert "Unsure (thick purple): 1 seam." in page.inner_text("#trouble")
    seen = []
    for _ in range(5):
        page.click("#next")
        both = {*guess.joints[0].pieces} <= {*in_frame(page)}
        assert page.locator(".seam").is_visible() == both
        seen.append("is a guess" in page.inner_text("#now"))
    assert both and sum(seen) == 1
    for _ in range(2):
        page.click("#restart")
    page.click("[value=hints]")
    assert not page.locator(".seam").is_visible()
