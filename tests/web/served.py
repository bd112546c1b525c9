"""The real command in a process of its own, on loopback, and a person's hands on its page."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PATIENCE = 120_000  # milliseconds; a first run compiles the search
expect.set_options(timeout=PATIENCE)

# The home network is played by loopback, the browser by a line of output, and a full disk by a file
# called "full" beside the temporary folder.
COMMAND = """
import errno, os, webbrowser
from polypuzzle.cli import main
from polypuzzle.web import network
network.home_addresses = lambda: ["127.0.0.2"]
webbrowser.open = lambda address: print("Opened", address, flush=True)
def fsync(_):
    if os.path.exists(os.environ["TMPDIR"] + "/../full"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
os.fsync = fsync
main()
"""


class Server(NamedTuple):
    process: subprocess.Popen
    printed: str
    addresses: list[str]
    folder: Path

    @property
    def secret(self):
        """The path of the page, without its last slash."""
        return urlsplit(self.addresses[0]).path[:-1]

    def call(self, method, path, sent=None):
        """What the page's own request gets, as JSON."""
        status, body = self.ask(method, self.secret + path, sent and json.dumps(sent))
        assert status == 200, body
        return json.loads(body)

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def ask(self, method, path, body=None, **headers):
        """A request as no browser would send it. The path is sent as it is."""
        connection = HTTPConnection(urlsplit(self.addresses[-1]).netloc)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer


@contextmanager
def serving(folder, *options):
    """The server must end in silence, and leave nothing in the temporary folder. It keeps its
    puzzles in `folder`/kept, where a later one finds them."""
    temporary = folder / "temporary"
    temporary.mkdir(exist_ok=True)
    with open(folder / "errors", "w") as errors:
        process = subprocess.Popen(
            [sys.executable, "-c", COMMAND, "serve", "--folder", folder / "kept", *options],
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
            start_new_session=True,
            env=os.environ | {"TMPDIR": str(temporary), "PYTHONUTF8": "1"},
        )
    try:
        printed = ""
        while "Ctrl-C" not in printed and (line := process.stdout.readline()):
            printed += line
        yield Server(process, printed, re.findall(r"http://\S+", printed), folder / "kept")
    finally:
        process.terminate()
        process.communicate()  # which waits for the workers too, as they hold its output
    assert (folder / "errors").read_text() == "" and process.returncode in (0, -signal.SIGKILL)
    assert list(temporary.iterdir()) == []


class Person:
    """Works the page by touch or by mouse, as the device has it. Points are the picture's."""

    def __init__(self, page, has_touch):
        self.page, self.has_touch = page, has_touch
        self.guide = page.frame_locator("iframe")

    def press(self, name):
        control = self.page.get_by_role("button", name=name).or_(
            self.page.get_by_role("link", name=name)
        )
        (control.tap if self.has_touch else control.click)()

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def finds(self, text, outlines):
        self.sees("#found", text)
        drawn = self.page.locator("#marks :is(.piece, .opening)")
        expect(drawn).to_have_count(outlines)

    def reads_in_guide(self, selector, text):
        expect(self.guide.locator(selector)).to_contain_text(text)

    def drops(self, *files):
        """One after another, with no pause."""
        script = """files => files.forEach(([name, bytes]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        })"""
        self.page.evaluate(script, [(file.name, list(file.read_bytes())) for file in files])

    def chooses(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("[data-opens]:visible").last.click()
        chooser.value.set_files(files)

    def downloads(self, name, folder):
        self.page.click("#downloads summary")
        with self.page.expect_download() as download:
            self.page.click(f"#downloads a[href$='/{name}']")
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def on_screen(self, point):
        self.page.locator("#viewer").scroll_into_view_if_needed()
        script = "(svg, at) => new DOMPoint(...at).matrixTransform(svg.getScreenCTM()).toJSON()"
        place = self.page.eval_on_selector("#viewer", script, list(map(float, point)))
        return place["x"], place["y"]

    def tap(self, point):
        (self.page.touchscreen.tap if self.has_touch else self.page.mouse.click)(
            *self.on_screen(point)
        )

    def drag(self, start, end):
        start, end = self.on_screen(start), self.on_screen(end)
        if self.has_touch:
            return self.touch([start], [end])
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def touch(self, starts, ends):
        """Fingers that move on the screen, and rest before they lift."""
        screen = self.page.context.new_cdp_session(self.page)
        for kind, places in (("Start", starts), ("Move", ends), ("Move", ends), ("End", [])):
            points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    @contextmanager
    def correcting(self):
        """Waits until the corrected outlines are drawn."""
        old = self.page.query_selector("#marks path")
        yield
        self.page.wait_for_function("old => !old.isConnected", arg=old)
