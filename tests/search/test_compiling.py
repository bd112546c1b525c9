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
