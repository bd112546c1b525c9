"""How the search's kernels are compiled, and the records that they work on."""

import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from backtrack.kernels.subtree import compiled

Array = np.ndarray
Record = Any  # one row of a structured array, with its fields as attributes

# These kernels allocate nothing, so they go without reference counts, which is faster to run and
# to compile. They are called, and cached, only as part of an entry point.
LEAN: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **LEAN}
kernel = njit(**INNER)


def entry_point(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A kernel that Python calls.

    Numba's cache watches the function's own file alone, and goes by its name. So the name gets a
    checksum of all that the file imports, or a stale entry would outlive a change to those.
    """
    sources = b"".join(map(_source, sorted(_imported_by(function.__module__))))
    function.__qualname__ += f"_{zlib.crc32(sources):x}"
    return compiled(function, **LEAN, **options)


def _source(module: str) -> bytes:
    return Path(sys.modules[module].__file__ or "").read_bytes()


@cache
def _imported_by(module: str) -> set[str]:
    """A module, and those of this package that it draws on, directly or not."""
    names = re.findall(rb"^from (polypuzzle\S*) import", _source(module), re.MULTILINE)
    return {module}.union(*(_imported_by(name.decode()) for name in names))


def record(**fields: str) -> np.dtype:
    """A record type, from its field names grouped by their type."""
    layout = [(name, kind) for kind, names in fields.items() for name in names.split()]
    return np.dtype((np.record, np.dtype(layout, align=True)))


@kernel
def scramble(value: int) -> np.uint64:
    """A well-mixed 64-bit hash."""
    mixed = (np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(32))
