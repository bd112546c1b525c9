"""Times the page in Chromium, from choosing a puzzle's files to its guide on the screen.

python benchmarks/web.py FILE...

Each run starts a server, and sends the files at once, while its workers are still loading. It then
sends them again. A first run, which may compile, is not counted.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

TARGET = 5  # seconds


@contextmanager
def serving() -> Iterator[str]:
    """The address of a new server."""
    command = [sys.executable, "-m", "polypuzzle", "serve", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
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
