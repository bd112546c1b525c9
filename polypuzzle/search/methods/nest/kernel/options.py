"""How the nest's kernels are compiled. They do without `:=`, which numba fails to type."""

from typing import Any

import numpy as np
from numba import njit

# As `compiling.kernel`, but no value here is ever infinite or undefined, and sums may be reordered.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": True}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **OPTIONS}
kernel, inlined = njit(**_INNER), njit(forceinline=True, **_INNER)
index: Any = np.uint64  # an unsigned index is not checked for counting from the end
signed: Any = np.int64
