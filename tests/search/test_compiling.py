import subprocess
import sys

ENTRY = """
from polypuzzle.search.compiling import entry_point
from polypuzzle_constants import STEP

@entry_point
def step(number):
    return number + STEP
"""


def test_a_cached_kernel_does_not_outlive_a_change_to_what_it_imports(tmp_path):
    (tmp_path / "entry.py").write_text(ENTRY)
    program = f"import sys; sys.path += [{str(tmp_path)!r}]; import entry; print(entry.step(1))"
    for step in (1, 20):
        (tmp_path / "polypuzzle_constants.py").write_text(f"STEP = {step}\n")
        assert int(subprocess.check_output([sys.executable, "-c", program])) == 1 + step


WARM_UPS = """
import os
from polypuzzle.search.compiling import entry_point

@entry_point
def one(): return 1

@entry_point
def two(): return 2

def first():
    assert one() == 1
    with open("users", "a") as users:
        print(os.getpid(), file=users)

def second():
    assert two() == 2
"""
FIRST_RUN = """
import uses
from polypuzzle.search import warming

warming.cores = lambda: 2
assert not warming.loads(uses.first)
warming.ready([uses.first, uses.second])
print(len(uses.one.stats.cache_hits), len(uses.two.stats.cache_hits))
"""


def test_a_first_run_has_another_process_compile_for_it(tmp_path):
    (tmp_path / "uses.py").write_text(WARM_UPS)
    hits = subprocess.check_output([sys.executable, "-c", FIRST_RUN], cwd=tmp_path, text=True)
    assert hits.split() == ["1", "0"]
    assert len(set((tmp_path / "users").read_text().split())) == 2


JIGSAW_ALONE = """
import polypuzzle
from polypuzzle.search.methods.walk.kernel.tree import advance

assert polypuzzle.solve(polypuzzle.generate(4, "jigsaw").puzzle).status == "solved"
assert not advance.signatures
"""


def test_a_jigsaw_does_not_wait_for_the_kernels_of_polygons():
    subprocess.run([sys.executable, "-c", JIGSAW_ALONE], check=True)
