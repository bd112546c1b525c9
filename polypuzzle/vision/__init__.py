"""Scans and photos to polygons.

In `reading`, each picture is read on its own: a network finds its regions (`segment/`), and each is
measured as a figure (`contours/`). In `extraction`, the figures of all the pictures become a frame
and pieces (`roles/`) at one scale (`camera/`). `overlay` draws what was seen.
"""

from polypuzzle.vision.camera.markers import PAPERS, marker_sheet
from polypuzzle.vision.extraction import Extraction, extract, overlay_of
from polypuzzle.vision.overlay import Doubt

__all__ = ["PAPERS", "Doubt", "Extraction", "extract", "marker_sheet", "overlay_of"]
