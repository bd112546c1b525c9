"""Solve and make polygon puzzles.

    puzzle = polypuzzle.load("frame.jpg", "pieces.jpg")
    result = polypuzzle.solve(puzzle)
    polypuzzle.save(result, "solved.png")

Each name is imported on first use, so importing the package costs nothing.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polypuzzle.api import (
        Candidate,
        Cutting,
        DoubtWarning,
        Enumeration,
        InputError,
        Joint,
        Mark,
        Piece,
        Placement,
        Puzzle,
        Result,
        Ruling,
        Shape,
        Text,
        ask,
        compare,
        convex_shapes,
        difficulty,
        enumerate_solutions,
        generate,
        leave_open,
        load,
        load_result,
        pack,
        save,
        save_candidates,
        save_finished,
        save_sheets,
        solve,
        verify,
    )

__version__ = "0.3.0"
__all__ = [
    "Candidate",
    "Cutting",
    "DoubtWarning",
    "Enumeration",
    "InputError",
    "Joint",
    "Mark",
    "Piece",
    "Placement",
    "Puzzle",
    "Result",
    "Ruling",
    "Shape",
    "Text",
    "ask",
    "compare",
    "convex_shapes",
    "difficulty",
    "enumerate_solutions",
    "generate",
    "leave_open",
    "load",
    "load_result",
    "pack",
    "save",
    "save_candidates",
    "save_finished",
    "save_sheets",
    "solve",
    "verify",
]


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'polypuzzle' has no attribute {name!r}")
        return getattr(import_module("polypuzzle.api"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing polypuzzle.verify binds that module here, where it would hide the function.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *__all__]


sys.modules[__name__].__class__ = _Package
