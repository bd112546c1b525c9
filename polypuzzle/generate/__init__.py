"""Making puzzles: random cuts, the classic sets, and synthetic scans of either."""

from polypuzzle.generate.classics import CLASSICS, classic
from polypuzzle.generate.frames import FRAMES
from polypuzzle.generate.puzzles import STYLES, generate
from polypuzzle.generate.scan import LOOKS, SCAN_SUFFIXES, Scan, render_scan

__all__ = [
    "CLASSICS",
    "FRAMES",
    "LOOKS",
    "SCAN_SUFFIXES",
    "STYLES",
    "Scan",
    "classic",
    "generate",
    "render_scan",
]
