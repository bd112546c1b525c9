import gc
import os
import shutil
import signal
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

import polypuzzle
from polypuzzle.cli import GC_THRESHOLD, main
from polypuzzle.model import Piece, Shape

SAMPLES = Path(__file__).parent.parent / "samples"
# The address bar's popups are pages that each window draws, seen or not. This list takes the place
# of Playwright's own, so it repeats those that delay input or call on other hosts.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PaintHolding,"
    "AimEnabled,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch"
)

gc.set_threshold(GC_THRESHOLD)  # as the command does, whichever test comes first


class Printed(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def _scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    return [Path(shutil.copy(scan, folder)) for scan in SAMPLES.glob("scan-*.jpg")]


@pytest.fixture
def workplace(tmp_path, monkeypatch, _scans):
    """The current folder: a new one, which holds a copy of samples/.

    Its scans are links to one copy, which the reader remembers from test to test.
    """
    shutil.copytree(SAMPLES, tmp_path / "samples")
    for scan in _scans:
        (tmp_path / "samples" / scan.name).unlink()
        (tmp_path / "samples" / scan.name).symlink_to(scan)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        options = ["--disable-gpu", f"--disable-features={UNUSED_FEATURES}"]
        browser = playwright.chromium.launch(executable_path=program, args=options)
        yield browser
        browser.close()


@pytest.fixture
def cropped(workplace):
    """The name of a picture of four pieces, the last of which runs off its edge."""
    table = Image.new("RGB", (900, 300), "white")
    for x in (50, 270, 490, 760):
        ImageDraw.Draw(table).polygon([(x, 60), (x + 170, 90), (x + 160, 200), (x, 240)], "black")
    table.save("cropped.png")
    return "cropped.png"


@pytest.fixture
def polypuzzle_command(workplace, monkeypatch, capsys):
    """Runs `polypuzzle` in this process, on a line of words and any further arguments."""

    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["polypuzzle", *line.split(), *more])
        handler = signal.getsignal(signal.SIGINT)
        with pytest.raises(SystemExit) as exit:
            main()
        signal.signal(signal.SIGINT, handler)
        return Printed(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def make_result():
    """A true answer whose first pieces have the given ids, and whose last `left` are not placed."""

    @cache
    def make(*ids, left=0, pieces=8):
        answer = polypuzzle.generate(pieces, "cuts", seed=3)
        names = {name: name for name in answer.puzzle.shapes}
        names |= zip(list(names), ids, strict=False)
        renamed = tuple(Piece(names[piece.id], piece.shape) for piece in answer.puzzle.pieces)
        puzzle = replace(answer.puzzle, pieces=renamed)
        moves = {names[p.piece]: replace(p, piece=names[p.piece]) for p in answer.placements}
        placements = tuple(moves[name] for name in puzzle.shapes)
        kept, dropped = placements[: pieces - left], placements[pieces - left :]
        holes = tuple(Shape.of(p.polygon(puzzle.shapes[p.piece])) for p in dropped)
        status = "partial" if left else "solved"
        answer = replace(answer, joints=(), groups=())
        return replace(answer, status=status, puzzle=puzzle, placements=kept, open=holes)

    return make
