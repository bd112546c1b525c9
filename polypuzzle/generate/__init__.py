"""Making puzzles: random cuts, the classic sets, and synthetic scans and photos of either."""

from polypuzzle.generate.classics import CLASSICS, classic
from polypuzzle.generate.frames import FRAMES
from polypuzzle.generate.painting import LOOKS
from polypuzzle.generate.photo import photo_names, render_photos
from polypuzzle.generate.printing import Print
from polypuzzle.generate.puzzles import CURVED, STYLES, generate
from polypuzzle.generate.scan import Scan, page_names, render_pages, render_scan

__all__ = [
    "CLASSICS",
    "CURVED",
    "FRAMES",
    "LOOKS",
    "STYLES",
    "Print",
    "Scan",
    "classic",
    "generate",
    "page_names",
    "photo_names",
    "render_pages",
    "render_photos",
    "render_scan",
]
