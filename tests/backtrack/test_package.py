import doctest
import importlib
import pkgutil

import backtrack
from backtrack.kernels.subtree import compiled


def test_docstring_examples_hold():
    names = [module.name for module in pkgutil.walk_packages(backtrack.__path__, "backtrack.")]
    modules = [importlib.import_module(name) for name in names if "__main__" not in name]
    failed, attempted = map(sum, zip(*map(doctest.testmod, modules), strict=True))
    assert failed == 0 < attempted


def test_a_kernel_compiles_where_no_cache_can_be_kept():
    without_a_file = eval("lambda number: number + 1")
    assert compiled(without_a_file)(1) == 2
