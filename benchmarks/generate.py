"""How long generating 1,000 pieces takes, in each style and kind of frame."""

import argparse
import sys
import time

from polypuzzle.generate import CURVED, FRAMES, STYLES, generate

TARGET = 5.0  # seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, default=1000)
    pieces = parser.parse_args().pieces
    print(f"{'seconds':10}" + "".join(f"{frame:>11}" for frame in FRAMES))
    slowest = 0.0
    for style in [*STYLES, *CURVED]:
        seconds = []
        for frame in FRAMES:
            start = time.perf_counter()
            answer = generate(pieces, style, seed=1, frame=frame)
            seconds.append(time.perf_counter() - start)
            assert len(answer.puzzle.pieces) == pieces
        print(f"{style:10}" + "".join(f"{value:11.2f}" for value in seconds))
        slowest = max(slowest, *seconds)
    print(f"slowest for {pieces:,} pieces: {slowest:.2f} s (target: under {TARGET:g} s)")
    return int(slowest >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
