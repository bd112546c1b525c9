"""Times whole processes: first runs, which compile, and then --help and a small puzzle.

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
SAMPLES = ROOT / "samples"
SOLVE = ["solve", SAMPLES / "tangram.json"]
RUNS = 7


def run(arguments: list[str | Path], cache: str) -> tuple[float, bool]:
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


def first_runs(folder: Path) -> dict[str, list[str | Path]]:
    jigsaw = ["--pieces", "24", "--style", "jigsaw", "--picture", SAMPLES / "painting.jpg"]
    run(["generate", *jigsaw, "--no-rate", "--photos", "1", "-o", folder / "a.jpg"], str(folder))
    return {
        "tangram": SOLVE,
        "scans": ["solve", SAMPLES / "scan-frame.jpg", SAMPLES / "scan-pieces.jpg"],
        "jigsaw's photo": ["solve", folder / "a.jpg"],
    }


def main() -> None:
    for package in ("polypuzzle", "backtrack"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in first_runs(Path(folder)).items():
            seconds, said = run(arguments, f"{folder}/{name}")
            print(f"first run, {name:14} {seconds:6.2f} s; says that it compiles: {said}")
        for name, arguments in [("--help", ["--help"]), ("tangram", SOLVE)]:
            runs = (run(arguments, f"{folder}/tangram") for _ in range(RUNS))
            times, compiled = zip(*runs, strict=True)
            print(
                f"{name:25} {statistics.median(times):6.2f} s; median of {RUNS}, slowest "
                f"{max(times):.2f} s; compiles again: {any(compiled)}"
            )


if __name__ == "__main__":
    main()
