"""How the nest's kernels are compiled. They do without `:=`, which numba fails to type."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from polypuzzle.search.compiling import INNER, entry_point

# No value here is ever infinite or undefined, and sums may be reordered.
kernel = njit(fastmath=True, **INNER)
inlined = njit(fastmath=True, forceinline=True, **INNER)
index: Any = np.uint64  # an unsigned index is not checked for counting from the end
signed: Any = np.int64


def fast_entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    return entry_point(function, fastmath=True)
