"""Scans and photos to polygons.

Each picture is read on its own (`scene`): a rule that tells material from background is chosen
(`segment`), and its blobs are parted where they touch (`touching`), measured (`figures`, `edges`,
`polygons`) and sorted (`sorting`). Then the pictures are taken together: which shows the frame
(`stitch`, `roles`), and how each is flattened and scaled (`camera`, `markers`, `scale`).
"""

from polypuzzle.vision.extraction import Extraction, extract
from polypuzzle.vision.markers import PAPERS, marker_sheet
from polypuzzle.vision.overlay import Doubt

__all__ = ["PAPERS", "Doubt", "Extraction", "extract", "marker_sheet"]
