"""Puzzles that lie assembled, in a tray or in a diagram, split along their seams.

This is a rule, and not the network. A seam may be one pixel wide in a tray that fills the photo,
and only the whole tells it from a line of print: seams close into straight cells that fill a rim.
"""

from polypuzzle.vision.trays.splitting import FLOOR, Tray, find_tray

__all__ = ["FLOOR", "Tray", "find_tray"]
