"""How the search's kernels are compiled, and the records that they work on."""

import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from backtrack.kernels.subtree import compiled

Array = np.ndarray
Record = Any  # one row of a structured array, with its fields as attributes


class _Part(JITCodeLibrary):
    """The code of an inner kernel, which is only linked into its callers.

    Numba would optimise it and make machine code of it at each depth of the calls, with all that it
    calls in turn. That is a third of the wait on a first run.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # none is ever run by itself

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _AsPart(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


# Kernels allocate nothing, so they go without reference counts, which is faster to run and to
# compile.
LEAN: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def inner(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For kernels that only others call. `njit` would make a copy for each constant given."""
    no_wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return register_jitable(pipeline_class=_AsPart, **no_wrappers, **LEAN, **options)


kernel = inner()
inlined = inner(forceinline=True)  # for the hottest, whose many arguments make a call dear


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
