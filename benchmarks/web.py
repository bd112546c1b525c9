"""Times the page in Chromium.

python benchmarks/web.py FILE...               from choosing a puzzle's files to its guide
python benchmarks/web.py --one-by-one FILE...  adding each photo to those before it

For the first, each run starts a server, and sends the files at once, while its workers are still
loading. It then sends them again. A first run, which may compile, is not counted.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

TARGET = 5  # seconds
SETTLING = 6000  # milliseconds, for the previews of the last photo to be drawn


@contextmanager
def serving() -> Iterator[str]:
    """The address of a new server, with a folder of its own."""
    command = [sys.executable, "-m", "polypuzzle", "serve", "--no-browser", "--folder"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, folder], stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def journey(page: Page, address: str, files: list[str]) -> str:
    page.set_default_timeout(600_000)
    page.goto(address)
    began = time.perf_counter()
    page.set_input_files("#picker", files)
    page.wait_for_function("() => document.querySelector('#marks path')")
    shown = time.perf_counter() - began
    page.dispatch_event("#solve", "click")
    page.wait_for_function("() => document.querySelector('iframe')")
    guide = page.frame_locator("iframe")
    guide.locator("#next").wait_for()
    seconds = time.perf_counter() - began
    return f"{seconds:5.2f} s, outlines after {shown:.2f} s. {guide.locator('h1').inner_text()}"


def clocks() -> np.ndarray:
    """The time, and the CPU seconds of the server with its workers."""
    [server] = (each for each in psutil.Process().children() if "serve" in each.cmdline())
    spent = sum(sum(each.cpu_times()[:2]) for each in (server, *server.children()))
    return np.array([time.perf_counter(), spent])


def one_by_one(page: Page, address: str, files: list[str], timed: list[int]) -> None:
    """The photos that are not `timed` are sent in lots."""
    page.set_default_timeout(600_000)
    page.goto(address)
    all_read = "n => reading.hidden && sheets.children.length >= n"
    outlined = """name => sheets.querySelector("[aria-pressed=true] small")?.textContent === name
        && document.querySelector("#marks path") !== window.before"""
    print("photo   outlines shown, s (CPU)   joined to the others, s (CPU)")
    for sent, number in pairwise([0, *timed]):
        if lot := files[sent : number - 1]:
            page.set_input_files("#picker", lot)
            page.wait_for_function(all_read, arg=number - 1)
        page.wait_for_timeout(SETTLING)
        page.evaluate("void (window.before = document.querySelector('#marks path'))")
        began = clocks()
        page.set_input_files("#picker", files[number - 1])
        page.wait_for_function(outlined, arg=Path(files[number - 1]).name, polling=20)
        shown = clocks() - began
        page.wait_for_function(all_read, arg=number, polling=20)
        joined = clocks() - began
        print(
            "{:5} {:14.2f} ({:.2f}) {:24.2f} ({:.2f})".format(number, *shown, *joined), flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--one-by-one", action="store_true", help="time the second and the last")
    arguments = parser.parse_args()
    if arguments.one_by_one:
        with chromium() as browser:
            for _ in range(arguments.runs):
                with serving() as address, browser.new_page() as page:
                    one_by_one(page, address, arguments.files, [2, len(arguments.files)])
        return
    print(f"From the upload to the guide (target {TARGET} s)")
    with chromium() as browser:
        for run in range(arguments.runs + 1):
            with serving() as address, browser.new_page() as page:
                for when in ("just started", "running") if run else ("",):
                    line = journey(page, address, arguments.files)
                    if run:
                        print(f"server {when:12} {line}", flush=True)


if __name__ == "__main__":
    main()
