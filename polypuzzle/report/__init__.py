"""Results for people: pictures, an assembly guide, an animation, and sheets of solutions."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polypuzzle.model import Result

PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
SUFFIXES = (*PICTURES, ".html", ".gif")
SIGNATURE = b"Matplotlib"  # it writes its name into the other kinds, and we into a JPEG
FINISHED = b"polypuzzle: a finished picture"  # which a finished picture has in its place


def render(result: Result, suffix: str) -> bytes:
    """The content of a report file whose name ends in `suffix`, one of SUFFIXES."""
    if suffix in PICTURES:
        return import_module("polypuzzle.report.picture").render(result, suffix)
    module = {".html": "guide", ".gif": "animation"}[suffix]
    return import_module(f"polypuzzle.report.{module}").render(result)


def is_foreign_picture(path: str) -> bool:
    """Whether there is a picture or drawing of this name that no report made."""
    file = Path(path)
    if file.suffix.lower() not in PICTURES or not file.is_file():
        return False
    content = file.read_bytes()
    return SIGNATURE not in content and FINISHED not in content
