"""The whole journey and the guards, in Chromium against the real server.

They are in one file so that they can share a server, which takes seconds to start.
"""

import json
import os
import re
import signal
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import cv2
import numpy as np
import pypdfium2
import pytest
import shapely
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from shapely import box

import polypuzzle
from polypuzzle.generate import render_scan
from polypuzzle.model import Piece, Puzzle, Shape
from polypuzzle.web import guard, record
from tests import begun
from tests.review import table
from tests.web.served import LAPTOP, PHONE, serving

MARKUP = "<img src=x onerror=\"document.title='run'\">"


def saved(path, frame, *pieces):
    pieces = tuple(Piece(str(n), Shape.of(polygon)) for n, polygon in enumerate(pieces, 1))
    polypuzzle.save(Puzzle(tuple(map(Shape.of, frame)), pieces, unit="mm"), path)
    return path


def fits_the_screen(page):
    script = (
        "[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    return page.evaluate(script)


def outlines(page, selector):
    paths = page.eval_on_selector_all(selector, "all => all.map(path => path.getAttribute('d'))")
    return [np.array(re.findall(r"[-\d.]+", path), float).reshape(-1, 2) for path in paths]


def scanned(printed):
    """What a phone reads from the QR code on a dark terminal."""
    lines = [line for line in printed.splitlines() if "█" in line or "▀" in line]
    halves = [[char in ("█", half) for char in line] for line in lines for half in "▀▄"]
    light = np.kron(np.array(halves, np.uint8) * 255, np.ones((6, 6), np.uint8))
    return cv2.QRCodeDetectorAruco().detectAndDecode(light)[0]


def test_the_sample_scans_are_solved_on_a_phone_and_downloaded(server, arrive, tmp_path):
    person = arrive(server.addresses[0], PHONE)
    page = person.page
    expect(page.get_by_role("button", name="Take a photo")).to_be_in_viewport()
    person.press("Wooden puzzle")
    person.finds("Found 16 pieces and a frame", outlines=16)
    expect(page.get_by_label("Fill the frame")).to_be_checked()
    expect(page.locator("#solve")).to_be_in_viewport()
    assert fits_the_screen(page)
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")

    person.press("Fill the frame")
    person.reads_in_guide("h1", "Solved: 16 of 16")
    assert fits_the_screen(page)
    for _ in range(3):
        person.guide.locator("#next").tap()
    page.set_viewport_size({"width": 667, "height": 290})
    for part in ("#now", "#next", "#frame > svg"):
        expect(person.guide.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Add a photo")).to_be_in_viewport(ratio=1)
    paper = "".join(p.get_textpage().get_text_bounded() for p in pypdfium2.PdfDocument(page.pdf()))
    assert all(f"Piece {number}." in paper for number in range(1, 17))

    result = polypuzzle.load_result(person.downloads("result.json", tmp_path))
    assert result.status == "solved" and polypuzzle.verify(result).ok
    assert [each.path for each in result.puzzle.pictures] == ["scan-frame.jpg", "scan-pieces.jpg"]
    cut = polypuzzle.load(person.downloads("cut-file.svg", tmp_path))
    assert (len(cut.pieces), len(cut.frame)) == (16, 1)
    assert "Solved: 16 of 16" in person.downloads("guide.html", tmp_path).read_text()

    laptop = arrive(server.addresses[0])
    laptop.page.get_by_role("link", name="Solved: 16 of 16").first.click()
    laptop.reads_in_guide("#count", "3 of 16")
    laptop.guide.locator("#next").click()
    person.reads_in_guide("#count", "4 of 16")

    laptop.page.click("#home")
    laptop.page.once("dialog", lambda dialog: dialog.accept())
    laptop.page.get_by_role("button", name="Delete scan-frame.jpg").first.click()
    person.sees("#notices", "That puzzle is gone")
    expect(page.get_by_role("button", name="Take a photo")).to_be_visible()
    assert page.url == server.addresses[0] + "#"
    assert not list(server.folder.rglob("scan-frame.jpg"))


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_every_fault_is_mended_by_hand_and_the_puzzle_then_solves(server, arrive, tmp_path, device):
    person = arrive(server.addresses[0], device)
    page, middles = person.page, {name: table.middle(c) for name, c in table.PIECES.items()}
    person.chooses(table.draw(tmp_path / "scan.png"))
    person.finds("Found 5 pieces and a frame", outlines=6)

    person.press("Split")
    person.drag((150, 668), (280, 654))
    person.finds("6 pieces", outlines=7)

    page.click("button[data-tool=remove]")
    person.tap(table.middle(table.SCRAP))
    person.finds("5 pieces", outlines=6)

    person.press("Corners")
    person.tap(middles["chipped"])
    expect(page.locator("#handles .corner")).to_have_count(4)
    page.click("#zoom-whole")
    with person.correcting():
        person.drag(table.CHIPPED_TIP, table.TRUE_TIP)

    page.reload()
    person.finds("Found 5 pieces and a frame", outlines=6)
    person.press("Fill the frame")
    person.reads_in_guide("h1", "Solved: 5 of 5")

    person.press("Pieces")
    with person.correcting():
        person.press("Undo")
    person.sees("#solve", "Go on from the answer")


def test_a_tap_finds_a_lost_piece_and_chooses_the_frame(server, arrive, tmp_path):
    person = arrive(server.addresses[0], PHONE)
    page, middles = person.page, {name: table.middle(c) for name, c in table.PIECES.items()}
    person.chooses(table.draw(tmp_path / "scan.png", flawed=False))
    person.finds("Found 5 pieces and a frame", outlines=6)
    page.click("button[data-tool=remove]")
    person.tap(middles["small"])
    person.finds("4 pieces", outlines=5)

    page.click("button[data-tool=add]")
    person.tap(middles["large"])
    person.sees("#hint", "found already")
    person.tap(middles["small"])
    person.finds("5 pieces", outlines=6)

    page.click("button[data-tool=frame]")
    person.tap(table.ON_THE_BOARD)
    person.sees("#hint", "That is the board")
    for found in ("6 pieces and no frame", "5 pieces and a frame"):
        with person.correcting():
            person.tap(table.middle(table.OPENING))
        person.sees("#found", found)

    page.reload()
    person.press("Fill the frame")
    person.reads_in_guide("h1", "Solved: 5 of 5")


def test_the_keyboard_alone_corrects_and_solves(server, arrive, tmp_path):
    person = arrive(server.addresses[0])
    page = person.page

    def type_(*keys):
        for key in keys:
            page.keyboard.press(key)

    def go_to(selector, key="Tab"):
        for _ in range(40):
            type_(key)
            if page.eval_on_selector(selector, "control => control === document.activeElement"):
                return type_("Enter")
        pytest.fail(f"{key} never reaches {selector}")

    go_to("[data-sample=tangram]")
    person.finds("Found 7 pieces", outlines=8)
    before = outlines(page, "#marks .piece")

    go_to("button[data-tool=corners]")
    type_("n", "n", "Enter")
    with person.correcting():
        type_("Shift+ArrowDown")
    moved = [a - b for a, b in zip(outlines(page, "#marks .piece"), before, strict=True)]
    [(across, down)] = [shift for shift in np.vstack(moved) if shift.any()]
    assert across == 0 < down
    expect(page.locator("#handles .held")).to_be_focused()

    go_to("button[data-tool=remove]")
    type_("n", "Enter")
    person.finds("Found 6 pieces", outlines=7)
    for _ in range(2):
        with person.correcting():
            type_("Control+z")
    go_to("#solve")
    person.reads_in_guide("h1", "Solved: 7 of 7")


def test_a_curve_has_few_handles_and_bends_smoothly(server, arrive, tmp_path):
    disc = shapely.Point(0, 0).buffer(10, quad_segs=100)
    person = arrive(server.addresses[0], PHONE)
    page = person.page
    person.chooses(saved(tmp_path / "disc.json", [], disc))
    person.finds("Found 1 piece and no frame", outlines=1)
    expect(page.get_by_label("Join them")).to_be_checked()
    expect(page.get_by_label("Fill the frame")).to_be_disabled()
    [before] = outlines(page, "#marks .piece")
    centre = before.mean(axis=0)
    person.press("Corners")
    person.tap(centre)
    handles = page.locator("#handles .corner")
    assert 10 < handles.count() < 40
    handle = np.array([float(handles.first.get_attribute(name)) for name in ("cx", "cy")])
    with person.correcting():
        person.drag(handle, (4 * handle + centre) / 5)
    moves = np.linalg.norm(outlines(page, "#marks .piece")[0] - before, axis=1)
    assert 10 < np.count_nonzero(moves) < 60
    assert abs(np.diff(moves)).max() < moves.max() / 4

    (x, y), width = person.on_screen(centre), page.locator("#marks .piece").bounding_box()["width"]
    person.touch([(x - 20, y), (x + 20, y)], [(x - 40, y), (x + 40, y)])
    assert page.locator("#marks .piece").bounding_box()["width"] == pytest.approx(2 * width, 0.05)


def test_a_cell_is_left_open_or_the_pieces_are_packed(server, arrive, tmp_path):
    person = arrive(server.addresses[0])
    page = person.page
    person.chooses(saved(tmp_path / "row.json", [box(0, 0, 50, 10)], *[box(0, 0, 20, 10)] * 2))
    person.finds("Found 2 pieces and a frame", outlines=3)
    person.sees("#advice", "The pieces cover 80% of the frame")
    expect(page.get_by_label("Fill the frame")).to_be_checked()
    page.get_by_label("Fit them in").check()
    person.press("Fit them in")
    person.reads_in_guide("h1", "2 of 2")
    assert polypuzzle.load_result(person.downloads("result.json", tmp_path)).packed

    page.go_back()
    page.get_by_label("Fill the frame").check()
    person.press("Fill the frame")
    person.reads_in_guide("#trouble", "of the frame's area")
    expect(person.guide.locator("#trouble")).not_to_contain_text("pack")
    expect(page.get_by_role("button", name="Just fit them in")).to_be_visible()

    page.go_back()
    page.get_by_label("turned over").uncheck()
    person.press("Leave open")
    person.tap(outlines(page, "#marks .opening")[0].mean(axis=0))
    expect(page.locator("#marks .cell")).to_have_count(1)
    page.reload()
    person.press("Fill the frame")
    person.reads_in_guide("h1", "Solved: 2 of 2")
    result = polypuzzle.load_result(person.downloads("result.json", tmp_path))
    covered = sorted(p.polygon(result.puzzle.shapes[p.piece]).bounds for p in result.placements)
    assert np.round(covered, 6).tolist() == [[0, 0, 20, 10], [30, 0, 50, 10]]
    assert not (result.packed or result.puzzle.flips)


def test_one_search_runs_at_a_time_and_stops_with_its_best(server, arrive, tmp_path):
    board = box(0, 0, 24, 24) - box(0, 0, 1, 1) - box(23, 23, 24, 24)  # no dominoes fill it
    first, second = arrive(server.addresses[0], PHONE), arrive(server.addresses[0])
    first.chooses(saved(tmp_path / "endless.json", [board], *[box(0, 0, 2, 1)] * 287))
    second.press("7 pieces in a square")
    second.finds("7 pieces", outlines=8)
    first.press("Fill the frame")
    first.sees("#detail", "of 287 pieces placed")
    second.press("Fill the frame")
    second.sees("#stage", "Waiting for another search")

    first.page.reload()
    puzzle = "/puzzles/" + urlsplit(first.page.url).fragment.removesuffix("/guide")
    first.press("Stop and show the best so far")
    server.call("POST", f"{puzzle}/stop")  # a second tap
    first.reads_in_guide("h1", "Not solved")
    second.reads_in_guide("h1", "Solved: 7 of 7")
    expect(first.page.get_by_role("button", name="Search for longer")).to_be_visible()


def test_files_that_cannot_be_used_are_kept_aside_and_the_page_goes_on(
    server, arrive, polypuzzle_command, workplace
):
    (workplace / "broken.png").write_bytes(b"no picture")
    (workplace / "notes.txt").write_text("Buy milk")
    message = polypuzzle_command("solve broken.png").err.strip()
    person = arrive(server.addresses[0])
    page = person.page
    person.drops(workplace / "broken.png", workplace / "notes.txt")
    remarks = ["notes.txt: this is text, and holds no puzzle.", message]
    expect(page.locator("#remarks li")).to_contain_text(remarks)

    person.chooses(table.draw(workplace / "scan.png"))
    person.finds("Found 5 pieces", outlines=6)
    page.click("button[data-tool=remove]")
    person.tap(table.middle(table.SCRAP))
    person.finds("Found 4 pieces", outlines=5)
    person.press("Remove scan.png")
    person.sees("#found", "Nothing found yet")
    person.press("Put back scan.png")
    person.finds("Found 4 pieces", outlines=5)  # the scrap stays removed

    (workplace / "extra.json").write_text('{"pieces": [{"outline": [[0,0], [2,0], [0,2]]}]}')
    person.drops(workplace / "extra.json")
    person.sees("#remarks", "give the drawing a unit")
    page.get_by_label("Unit of a drawing").select_option("cm")
    person.sees("#found", "Found 5 pieces")

    person.press("Remove notes.txt")
    page.once("dialog", lambda dialog: dialog.accept())
    person.press("Delete notes.txt")
    expect(page.locator("#files bdi")).to_have_text(["broken.png", "scan.png", "extra.json"])
    assert not list(server.folder.rglob("notes.txt"))


def test_a_part_of_a_frame_waits_for_the_other(server, arrive, tmp_path):
    board = Image.new("RGB", (1000, 600), table.BED)
    ImageDraw.Draw(board).rectangle((50, 50, 950, 550), table.WOOD)
    opening = [(120, 130), (430, 100), (470, 190), (560, 120), (880, 140), (860, 470), (590, 490)]
    ImageDraw.Draw(board).polygon([*opening, (520, 400), (420, 480), (110, 460)], table.BED)
    for name, left in (("left.png", 0), ("right.png", 300)):
        board.crop((left, 0, left + 700, 600)).save(tmp_path / name, dpi=(150, 150))
    person = arrive(server.addresses[0])
    person.chooses(tmp_path / "left.png")
    person.sees("#advice", "A part of a frame is kept")
    person.chooses(tmp_path / "right.png")
    person.sees("#found", "Found a frame")
    expect(person.page.locator("#remarks li")).to_have_count(0)


def test_the_calendar_opens_at_today_and_takes_any_date(server, arrive, tmp_path):
    person = arrive(server.addresses[0], PHONE)
    page = person.page
    page.clock.set_fixed_time("2031-03-17T12:00")

    def spot(caption):
        text = page.locator("#marks text").get_by_text(caption, exact=True)
        return [float(text.get_attribute(axis)) for axis in "xy"]

    def open_cells():
        return np.array([cell.mean(axis=0) for cell in outlines(page, "#marks .cell")])

    person.press("Calendar")
    expect(page.locator("#marks .cell")).to_have_count(2)
    assert open_cells() == pytest.approx(np.array([spot("Mar"), spot("17")]), abs=0.1)
    with person.correcting():
        person.tap(spot("31"))
    assert open_cells() == pytest.approx(np.array([spot("Mar"), spot("31")]), abs=0.1)
    person.press("Fill the frame")
    person.reads_in_guide("h1", "Solved: 8 of 8")
    expect(person.guide.locator("#frame .caption")).to_have_count(43)
    result = polypuzzle.load_result(person.downloads("result.json", tmp_path))
    frames = result.puzzle.frame, polypuzzle.generate("calendar", date="03-31").puzzle.frame
    assert shapely.equals(*(shapely.union_all([s.polygon for s in each]) for each in frames))


def test_text_stays_text_and_no_path_is_followed(server, arrive, tmp_path):
    Image.new("RGB", (40, 30), "red").save(private := tmp_path / "private.png")
    square = [[0, 0], [9, 0], [9, 9], [0, 9]]
    puzzle = {
        "frame": [{"outline": square}],
        "pieces": [{"id": MARKUP, "outline": square}],
        "pictures": [
            {"path": str(private), "page": 0, "size": [40, 30], "pieces": {MARKUP: square}}
        ],
    }
    (tmp_path / "p.json").write_text(json.dumps(puzzle))
    assert polypuzzle.load(tmp_path / "p.json").pictures[0].path == str(private)
    person = arrive(server.addresses[0])
    page = person.page
    person.chooses(
        {"name": f"../../{MARKUP}.json", "mimeType": "", "buffer": json.dumps(puzzle).encode()},
        {"name": "bad.json", "mimeType": "", "buffer": json.dumps({"format": MARKUP}).encode()},
    )
    person.finds("Found 1 piece", outlines=2)
    person.sees("#remarks", "bad.json: ")
    page.focus("#viewer")
    page.keyboard.press("p")
    person.sees("#under", MARKUP)
    assert page.locator("#viewer image").get_attribute("href") is None
    [kept] = server.folder.rglob("*onerror*")
    assert kept.parent.name == "files"

    person.press("Fill the frame")
    person.reads_in_guide("h1", "Solved")
    assert "data:image" not in person.downloads("guide.html", tmp_path).read_text()
    assert page.title() == "polypuzzle" and page.locator("img[src=x]").count() == 0

    answer = "/" + page.get_attribute("iframe", "src").partition("guide.html")[0]
    assert server.ask("GET", server.secret + answer + "guide.html")[0] == 200
    for path in (
        "/static/../routes.py",
        "/static/..%2Froutes.py",
        f"{answer}..%2Ffiles",
        answer + "x.gif",
    ):
        assert server.ask("GET", server.secret + path)[0] in (400, 404)


def test_a_foreign_host_or_origin_is_refused(server):
    ours = urlsplit(server.addresses[0])
    assert ours.hostname == "127.0.0.1"
    assert server.ask("POST", ours.path + "puzzles", Origin=f"http://{ours.netloc}")[0] == 200
    assert server.ask("GET", ours.path, Host=f"localhost:{ours.port}")[0] == 200
    for headers in (
        {"Host": f"puzzles.example:{ours.port}"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://puzzles.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ):
        answers = (server.ask(way, ours.path + "puzzles", **headers) for way in ("GET", "POST"))
        assert {status for status, _ in answers} == {403}
    assert server.ask("GET", "/puzzles")[0] == 403  # the secret is needed on loopback too
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", ours.port))


def test_another_sites_page_cannot_use_the_server(server, browser):
    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Another site")

    puzzle = "puzzles/" + server.call("POST", "/puzzles")["id"]

    def aim():
        path = server.folder / puzzle.removeprefix("puzzles/") / record.RECORD
        return path.exists() and record.loaded(path.read_bytes()).aim

    with HTTPServer(("127.0.0.1", 0), OtherSite) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
        post = """at => fetch(at, {method: "POST", mode: "no-cors", body: '{"aim": "pack"}'})
            .catch(() => {})"""
        page.evaluate(post, f"{server.addresses[0]}{puzzle}/choose")
        assert not aim()
        page.goto(server.addresses[0])
        page.evaluate(post, f"{server.addresses[0]}{puzzle}/choose")
        assert aim() == "pack"


def test_too_much_and_nonsense_are_refused(server, arrive, tmp_path):
    puzzle = f"{server.secret}/puzzles/" + server.call("POST", "/puzzles")["id"]
    for path, size in (("files", guard.MAX_UPLOAD), ("correct", guard.MAX_MESSAGE)):
        assert server.ask("POST", f"{puzzle}/{path}", Content_Length=size + 1)[0] == 413
    assert server.ask("POST", f"{puzzle}/files", Transfer_Encoding="chunked")[0] == 411
    for body in ("", "[]", '{"name": "../tangram"}', '{"name": {}}'):
        assert server.ask("POST", f"{puzzle}/sample", body)[0] == 400
    assert server.ask("POST", f"{server.secret}/archives", "no archive")[0] == 422

    with open(tmp_path / "huge.png", "wb") as file:
        file.truncate(guard.MAX_UPLOAD + 1)
    person = arrive(server.addresses[0])
    person.chooses(tmp_path / "huge.png")
    person.sees("#notices", "past the limit of 500 MB")
    person.chooses(*[{"name": "a.txt", "mimeType": "", "buffer": b""}] * (record.MAX_FILES + 1))
    person.sees("#notices", "200 files is the limit")


def test_a_jigsaw_outlasts_a_kill_a_full_disk_and_a_move(server, arrive, tmp_path):
    answer = polypuzzle.generate(12, "jigsaw", size=(120, 90))
    photos = [tmp_path / f"photo-{number}.png" for number in (1, 2)]
    for photo, part in zip(photos, (slice(9), slice(9, None)), strict=True):
        loose = replace(answer.puzzle, frame=(), pieces=answer.puzzle.pieces[part])
        render_scan(loose, dpi=100, part="pieces").save(photo)

    with serving(tmp_path, "--phone") as first:
        here, home = map(urlsplit, first.addresses)
        assert (here.hostname, home.hostname, here.path) == ("127.0.0.1", "127.0.0.2", home.path)
        assert len(home.path) > 20 and scanned(first.printed) == home.geturl()
        ticket = urlsplit(first.process.stdout.readline().split()[-1]).path
        assert first.secret not in ticket
        assert [first.ask("GET", ticket)[0] for _ in range(2)] == [303, 403]
        for path in ("", "static/main.js", "puzzles"):
            assert first.ask("GET", home.path + path)[0] == 200
            for wrong in ("/", home.path[:-2] + "/", home.path[:-1] + "x/", "/%C3%A9/"):
                assert first.ask("GET", wrong + path)[0] == 403

        person = arrive(home.geturl(), PHONE)
        page = person.page
        person.chooses(photos[0])
        person.finds("Found 9 pieces", outlines=9)
        person.press("Join them")
        person.reads_in_guide("h1", "of 9 pieces")
        for _ in range(4):
            with page.expect_response("**/progress"):
                person.guide.locator("#next").tap()
        ticked = person.guide.locator("#list .done b bdi")
        in_place = sorted(ticked.all_text_contents())
        person.press("Pieces")
        person.press("Back to the guide")
        person.reads_in_guide("#count", "4 of")
        first.kill()

    person.chooses(photos[1])
    person.sees("#offline", "does not answer")
    with serving(tmp_path, "--phone") as second:
        assert second.addresses == first.addresses
        (full := tmp_path / "full").touch()
        person.press("Send again")
        person.sees("#notices", "disk is full")
        full.unlink()
        person.press("Send again")
        person.finds("Found 12 pieces", outlines=3)  # the new photo is the one that is shown
        expect(page.locator("#files small")).to_have_text(["9 pieces", "3 pieces"])
        expect(page.get_by_role("button", name="Add a photo")).to_be_in_viewport(ratio=1)
        page.reload()
        person.press("Go on from the answer")
        person.reads_in_guide("h1", "Solved: 12 of 12")
        assert sorted(ticked.all_text_contents()) == in_place and len(in_place) == 3
        archive = person.downloads("archive", tmp_path)
        page.close()
        os.killpg(second.process.pid, signal.SIGINT)  # as a terminal does, to the workers too
        assert second.process.wait() == 0
    assert {folder.stat().st_mode & 0o777 for folder in second.folder.iterdir()} == {0o700}

    elsewhere = arrive(server.addresses[0])
    elsewhere.chooses(archive)
    elsewhere.reads_in_guide("#count", "4 of 12")
    elsewhere.press("Pieces")
    elsewhere.sees("#found", "Found 12 pieces")


def test_a_half_done_jigsaw_is_helped_by_its_box_by_questions_and_by_rulings(
    server, arrive, tmp_path
):
    jigsaw, person = begun.Table(20, begun.Table.is_inside), arrive(server.addresses[0], PHONE)
    page, cards = person.page, person.page.locator("#candidates li")
    scans = (
        jigsaw.shoot(tmp_path / "border.jpg", [jigsaw.part]),
        jigsaw.shoot(tmp_path / "loose.jpg"),
    )
    person.chooses(*scans, begun.box(jigsaw.art, tmp_path / "lid.jpg"))
    row = page.locator("#files li", has_text="lid.jpg")
    row.get_by_label("this is the box").tap()
    expect(row).to_contain_text("The finished picture")
    person.sees("#advice", "looked for in the box's picture")
    person.sees("#found", "Found 7 pieces and no frame")

    # A hole: its piece is lit where it lies, and is gone from the list once it is forbidden.
    piece = jigsaw.pieces[0].id
    lying = jigsaw.shown["loose.jpg"][piece].centroid
    page.locator("#sheets button", has_text="border.jpg").tap()
    expect(page.locator("#marks .piece")).to_have_count(1)
    person.press("What fits?")
    person.tap(jigsaw.spot("border.jpg", piece))
    expect(cards.first).to_contain_text("99%")
    expect(page.locator("#lights .seam").first).to_be_attached()
    name = cards.first.locator("bdi").inner_text()
    cards.first.get_by_role("button").first.tap()
    expect(page.locator("#lights .lit").first).to_be_visible()
    assert shapely.Polygon(outlines(page, "#lights .lit")[0]).contains(lying)
    assert fits_the_screen(page)
    person.press(f"No: {name}")
    person.sees("#rulings", "0 joints accepted, 1 forbidden")
    expect(cards.filter(has_text=name)).to_have_count(0)
    person.press("Take the last back")
    expect(page.locator("#rulings")).to_be_hidden()

    # A piece: its place on the box, and against the border.
    person.tap(lying.coords[0])
    expect(cards.filter(has_text="In the picture")).to_have_count(1)
    person.press("It fits: Beside border")
    person.sees("#rulings", "1 joint accepted")

    person.press("Join them")
    person.reads_in_guide("h1", "Solved: 7 of 7")
    expect(person.guide.locator("#frame image.box")).to_be_attached()
    puzzle = polypuzzle.load_result(person.downloads("result.json", tmp_path)).puzzle
    assert puzzle.reference.path == str(tmp_path / "lid.jpg")
    assert [(r.pieces, r.accepted) for r in puzzle.rulings] == [(("border", name[6:]), True)]
    finished = np.asarray(Image.open(person.downloads("finished.png", tmp_path)))
    small = (
        cv2.resize(each[..., 0], (40, 30), None, 0, 0, 3).ravel() for each in (finished, jigsaw.art)
    )
    assert np.corrcoef(*small)[0, 1] > 0.9
    kept = record.loaded(
        next(server.folder.rglob("lid.jpg")).parents[1].joinpath(record.RECORD).read_bytes()
    )
    assert kept.box == "lid.jpg" and [ruling.accepted for ruling in kept.rulings] == [True]
