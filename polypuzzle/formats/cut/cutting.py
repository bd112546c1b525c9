"""The choices that a cut file is written with."""

from dataclasses import dataclass

from polypuzzle.model import InputError

WIDEST_BEAM = 5.0  # mm; a router's bit
BORDERS = (1.0, 1000.0)  # mm; a narrower one would not hold together


@dataclass(frozen=True)
class Cutting:
    """How a puzzle is to be cut. Lengths are in mm, and no `border` means one to suit the frame.

    Without a `tray`, no board is cut round the frame. A `printed` puzzle stays in place, between
    registration marks.
    """

    beam: float = 0.0
    numbers: bool = False
    base: bool = False
    border: float | None = None
    tray: bool = True
    printed: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.beam <= WIDEST_BEAM:
            raise InputError(
                f"the beam must be from 0 to {WIDEST_BEAM:g} mm. A laser's is about 0.2."
            )
        if not self.tray and (self.base or self.border):
            raise InputError("a base or a border needs the tray.")
        if self.border is not None and not BORDERS[0] <= self.border <= BORDERS[1]:
            raise InputError(f"the border must be from {BORDERS[0]:g} to {BORDERS[1]:,g} mm.")


PLAIN = Cutting()
