"""Times whole processes: the first run, which compiles, then --help and a small puzzle.

python benchmarks/startup.py
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOLVE = ["solve", str(ROOT / "samples/tangram.json")]
RUNS = 7


def run(arguments: list[str], cache: str) -> tuple[float, bool]:
    """The seconds that the command takes, and whether it said that it was compiling."""
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "polypuzzle", *arguments],
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        capture_output=True,
        text=True,
        check=True,
    )
    return time.perf_counter() - began, "Compiling" in done.stderr


def main() -> None:
    for package in ("polypuzzle", "backtrack"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as cache:
        seconds, said = run(SOLVE, cache)
        print(f"first run      {seconds:6.2f} s  (target 45 s); says that it compiles: {said}")
        for name, arguments, target in [("--help", ["--help"], 0.3), ("small puzzle", SOLVE, 1.5)]:
            times, compiled = zip(*(run(arguments, cache) for _ in range(RUNS)), strict=True)
            print(
                f"{name:14} {statistics.median(times):6.2f} s  (target {target} s); median of "
                f"{RUNS}, slowest {max(times):.2f} s; compiles again: {any(compiled)}"
            )


if __name__ == "__main__":
    main()
