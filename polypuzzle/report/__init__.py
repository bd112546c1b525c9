"""Results for people: pictures, an assembly guide, an animation, and sheets of solutions."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polypuzzle.model import Result

PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
SUFFIXES = (*PICTURES, ".html", ".gif")


def render(result: Result, suffix: str) -> bytes:
    """The content of a report file whose name ends in `suffix`, one of SUFFIXES."""
    if suffix in PICTURES:
        return import_module("polypuzzle.report.picture").render(result, suffix)
    module = {".html": "guide", ".gif": "animation"}[suffix]
    return import_module(f"polypuzzle.report.{module}").render(result)
