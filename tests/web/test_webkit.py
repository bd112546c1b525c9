"""The main journey in Safari's engine. It needs Debian's webkit2gtk-driver, and a display:

WEBKIT=1 xvfb-run pytest tests/web/test_webkit.py
"""

import json
import os
import socket
import subprocess
import time
from http.client import HTTPConnection

import pytest

from tests.conftest import SAMPLES

pytestmark = pytest.mark.skipif(not os.environ.get("WEBKIT"), reason="WEBKIT is not set")


class Driver:
    """The few WebDriver calls that the journey needs. Each waits until it can be done."""

    def __init__(self, port):
        self.port, self.session = port, "/session"
        self.session += "/" + self.call("", capabilities={})["sessionId"]

    def call(self, path, method="POST", **body):
        while True:  # the test's own timeout ends it
            connection = HTTPConnection("127.0.0.1", self.port)
            try:
                connection.request(method, self.session + path, json.dumps(body))
                if (response := connection.getresponse()).status == 200:
                    return json.load(response)["value"]
                print(path, response.read())
            except ConnectionRefusedError:
                pass
            finally:
                connection.close()
            time.sleep(0.2)

    def find(self, selector):
        return self.call("/element", using="css selector", value=selector)

    def do(self, action, selector, **body):
        [element] = self.find(selector).values()
        self.call(f"/element/{element}/{action}", **body)

    def sees(self, selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        while text not in self.call("/execute/sync", script=script, args=[selector]):
            time.sleep(0.2)

    def taps(self, selector):
        """With the mouse, at its middle."""
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        box = self.call("/execute/sync", script=script, args=[selector])
        x, y = (round(box[at] + box[n] / 2) for at, n in (("x", "width"), ("y", "height")))
        move = {"type": "pointerMove", "x": x, "y": y}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.call("/actions", actions=[{"type": "pointer", "id": "m", "actions": [move, *presses]}])


@pytest.fixture
def webkit():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(["WebKitWebDriver", f"--port={port}"]) as process:
        try:
            yield (driver := Driver(port))
            driver.call("", "DELETE")
        finally:
            process.terminate()


def test_scans_are_added_corrected_solved_and_followed(server, webkit):
    webkit.call("/url", url=server.addresses[0])
    for name, found in (("frame", "Found a frame"), ("pieces", "Found 16 pieces and a frame")):
        webkit.do("value", "#picker", text=str(SAMPLES / f"scan-{name}.jpg"))
        webkit.sees("#found", found)
    webkit.sees("#labels", "16")
    webkit.do("click", "button[data-tool=remove]")
    webkit.taps("#labels text")
    webkit.sees("#found", "Found 15 pieces")
    webkit.do("click", "#undo")
    webkit.sees("#found", "Found 16 pieces")
    webkit.do("click", "#solve")
    webkit.call("/frame", id=webkit.find("iframe"))
    webkit.sees("#count", "0 of 16")
    for _ in range(3):
        webkit.do("click", "#next")
    while server.call("GET", "/puzzles")["puzzles"][0]["ticked"] < 2:
        time.sleep(0.2)
    webkit.call("/refresh")
    webkit.call("/frame", id=webkit.find("iframe"))
    webkit.sees("#count", "3 of 16")
    script = "return document.querySelectorAll('#frame .piece.shown').length"
    assert webkit.call("/execute/sync", script=script, args=[]) == 3
