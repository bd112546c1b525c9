import doctest
import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import backtrack
import backtrack.readers
from backtrack.kernels.subtree import compiled


def test_docstring_examples_hold():
    names = [module.name for module in pkgutil.walk_packages(backtrack.__path__, "backtrack.")]
    modules = [importlib.import_module(name) for name in names if "__main__" not in name]
    failed, attempted = map(sum, zip(*map(doctest.testmod, modules), strict=True))
    assert failed == 0 < attempted


def test_every_call_that_is_exported_or_in_the_manual_has_an_example():
    manual = (Path(__file__).parents[2] / "docs/reference/backtrack.md").read_text("utf-8")
    calls = [getattr(backtrack, name) for name in backtrack.__all__ if "Error" not in name]
    calls += [getattr(backtrack.readers, name) for name in backtrack.readers.__all__]
    for module, names in re.findall(r"^\| `(\w+)` \|(.*`is_valid_\w+`)", manual, re.MULTILINE):
        problem = importlib.import_module(f"backtrack.problems.{module}")
        calls += [getattr(problem, name) for name in re.findall(r"`(\w+)`", names)]
    assert len(calls) > 50
    assert [call.__name__ for call in calls if ">>>" not in call.__doc__] == []


def test_a_kernel_compiles_where_no_cache_can_be_kept():
    without_a_file = eval("lambda number: number + 1")
    assert compiled(without_a_file)(1) == 2


KERNEL = """
from backtrack.kernels.subtree import compiled, on_compile

@compiled
def double(number):
    return 2 * number

with on_compile(lambda: print("compiling")):
    print(double(21))
"""


def test_damaged_cache_is_rebuilt_and_only_real_compiling_is_announced(tmp_path):
    def run():
        return subprocess.check_output([sys.executable, script], env=environment, text=True).split()

    (script := tmp_path / "kernel.py").write_text(KERNEL)
    root = Path(backtrack.__file__).parent.parent
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(root)}
    assert run() == ["compiling", "42"]
    for pattern in "*.nbi", "*.nbc":
        (cached,) = tmp_path.rglob(pattern)
        cached.write_bytes(cached.read_bytes()[:100])
        assert run() == ["compiling", "42"]
    assert run() == ["42"]
