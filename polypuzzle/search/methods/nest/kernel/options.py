"""How the nest's kernels are compiled. They do without `:=`, which numba fails to type."""

from collections.abc import Callable
from typing import Any

import numpy as np

from polypuzzle.search.compiling import entry_point, inner

# No value here is ever infinite or undefined, and sums may be reordered.
kernel = inner(fastmath=True)
inlined = inner(fastmath=True, forceinline=True)
index: Any = np.uint64  # an unsigned index is not checked for counting from the end
signed: Any = np.int64


def fast_entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    return entry_point(function, fastmath=True)
