"""What a line is drawn with: its colour, and the layers that say what it is for."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Role = Literal["", "base", "board", "frame", "holes", "offcut", "pieces"]

BLACK, BLUE, GREEN, RED, WHITE = "#000000", "#0000ff", "#00ff00", "#ff0000", "#ffffff"
_COLOUR_NAMES = {
    BLACK: "black",
    BLUE: "blue",
    RED: "red",
    GREEN: "lime",
    "#008000": "green",
    "#00ffff": "cyan",
    "#ff00ff": "magenta",
    "#ffff00": "yellow",
    "#808080": "gray",
    WHITE: "white",
}

_BEAM = r"(?:-beam-(\d{1,2}(?:\.\d+)?))?"
_ROLES: dict[Role, str] = {
    "frame": r"frame|openings?|opening[-_ ]?\d+",
    "board": "board",
    "base": "base",
    "holes": "holes",
    "offcut": "offcut",
    "pieces": "pieces",
}
_CUTTING = re.compile(r"(?<![a-z])(cut|piece|schn[ei]|d[eé]coup|corte)|カット|切断")
# Words such as "text" count only as a whole name: editors make up names like "text12".
_REMARKS = r"^(note|annotation|dimension|guide|guideline|construction)s?$"
_MARKING = re.compile(
    r"(?<![a-z])(engrav|etch|scor[ei]|raster|marking|gravur|gravier|grabad)|彫刻"
    rf"|^(mark|label|number|text)s?$|{_REMARKS}"
)


@dataclass(frozen=True)
class Pen:
    """`layers` names the layers and groups around a line, outermost first.

    A line that is `filled` is only the edge of a patch of colour, and has no stroke of its own.
    A `background` is such a patch over the whole page. `width` is the stroke's, in mm, if known.
    One that is `thick` is drawn among hairlines.
    """

    colour: str = BLACK
    filled: bool = False
    layers: tuple[str, ...] = ()
    background: bool = False
    width: float | None = None
    thick: bool = False

    @cached_property
    def role(self) -> Role:
        return next(filter(None, map(role_named, self.layers)), "")

    @cached_property
    def marking_layer(self) -> str:
        """The layer whose name says that the line is no cut, unless one inside it says it is."""
        for layer in reversed(self.layers):
            if _CUTTING.search(layer.lower()):
                break
            if _MARKING.search(layer.strip().lower()):
                return layer
        return ""

    @property
    def is_remark(self) -> bool:
        """Whether its layer is for people to read, and not for a laser to draw."""
        return bool(re.search(_REMARKS, self.marking_layer.strip().lower()))

    @property
    def is_named_cut(self) -> bool:
        """Whether its own layer's name says that it is cut."""
        return bool(self.role or any(_CUTTING.search(name.lower()) for name in self.layers[-1:]))

    @cached_property
    def beam(self) -> float:
        """The width in mm of the beam that the line was moved aside for, if its layer says."""
        found = (re.search(f"{_BEAM}$", layer) for layer in self.layers if role_named(layer))
        return next((float(match[1]) for match in found if match and match[1]), 0.0)

    @property
    def ink(self) -> str:
        """The colour in words. Lasers treat a fill and a stroke of one colour differently."""
        kind = " fill" if self.filled else " of no width" if self.width == 0 else ""
        return "thick " * self.thick + self.colour_name + kind

    @property
    def colour_name(self) -> str:
        return _COLOUR_NAMES.get(self.colour, self.colour)

    def answers_to(self, name: str) -> bool:
        """Whether `name` is this pen's colour, or one of its layers."""
        layers = (layer.strip().casefold() for layer in self.layers)
        return name.strip().casefold() in layers or css_colour(name)[0] == self.colour


FILL = Pen(filled=True)  # for a shape that only marks out an area


def role_named(name: str) -> Role:
    """What a layer, group or element of this name holds, if the name says."""
    name = name.strip().lower()
    known = (role for role, names in _ROLES.items() if re.fullmatch(f"(?:{names}){_BEAM}", name))
    return next(known, "")


def cutting_pen(role: Role, beam: float) -> Pen:
    """The layer's name records the beam, so that nobody allows for it twice.

    A laser's software orders its work by colour, and takes green before red.
    """
    layer = f"{role}-beam-{round(beam, 4):g}" if round(beam, 4) else role
    return Pen(GREEN if role == "holes" else RED, layers=(layer,))


def hex_colour(red: float, green: float, blue: float) -> str:
    """From channels of 0 to 255."""
    return "#" + "".join(f"{round(min(max(part, 0), 255)):02x}" for part in (red, green, blue))


def css_colour(text: str) -> tuple[str, float]:
    """A colour and its opacity. A gradient or the like is told from others by its text."""
    from tinycss2.color4 import Color, parse_color

    colour = parse_color(text)
    if not isinstance(colour, Color):
        return text[:40], 1.0
    if colour.space not in ("srgb", "hsl", "hwb"):
        return text[:40], colour.alpha
    channels = colour.to("srgb").coordinates
    return hex_colour(*(255 * (part or 0) for part in channels)), colour.alpha
