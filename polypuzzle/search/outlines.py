"""Outlines as a `Fit` takes them to be: without corners that noise could explain, and grown."""

import shapely

from polypuzzle.search.scene import Fit, Loop, Outline, Scene, area, perimeter, polygons

FLAT = 0.9  # noises: a corner that stands out less than this from its neighbours' line is none
SHORT = 1.7  # noises: a shorter edge is a corner
SPECK = 1.2  # noises: a piece with a smaller inner radius has no shape to match
SEAM = 0.6  # reaches: half the widest gap that is closed when outlines are joined
LONGEST_MITRE = 4.0  # times the growth


def _cross(a: complex, b: complex) -> float:
    return (a.conjugate() * b).imag


def _merged(
    before: complex, start: complex, stop: complex, after: complex, noise: float
) -> complex:
    """The one corner that stands for the short edge from `start` to `stop`."""
    middle, sine = (start + stop) / 2, _cross(start - before, after - stop)
    if sine:
        meeting = start + (start - before) * _cross(stop - start, after - stop) / sine
        if abs(meeting - middle) < SHORT * noise:
            return meeting
    return middle


def _height(before: complex, corner: complex, after: complex) -> float:
    """How far a corner lies from the segment between its neighbours."""
    if before == after:
        return abs(corner - before)
    share = ((corner - before) / (after - before)).real
    return abs(corner - before - min(1, max(0, share)) * (after - before))


def simplified(loop: Loop, noise: float) -> Loop:
    """Drop flat corners and merge the ends of short edges, the slightest first."""
    loop = list(loop)

    def weight(i: int) -> tuple[float, bool]:
        before, corner, after = loop[i - 1], loop[i], loop[(i + 1) % len(loop)]
        flat, short = _height(before, corner, after) / FLAT, abs(after - corner) / SHORT
        return (short / 4, True) if short < noise else (flat, False)

    weights = [weight(i) for i in range(len(loop))]
    while len(loop) > 3 and (least := min(weights))[0] < noise:
        i = weights.index(least)
        if least[1]:
            before, start, stop, after = (loop[(i + k) % len(loop)] for k in (-1, 0, 1, 2))
            loop[(i + 1) % len(loop)] = _merged(before, start, stop, after, noise)
        del loop[i], weights[i]
        for k in (-1, 0, 1):
            weights[(i + k) % len(loop)] = weight((i + k) % len(loop))
    return loop


def grown(loop: Loop, growth: float) -> Loop:
    """Move every edge to its right by `growth`."""
    if not growth:
        return loop
    corners = []
    for before, corner, after in zip(loop[-1:] + loop[:-1], loop, loop[1:] + loop[:1], strict=True):
        into, out = (corner - before) / abs(corner - before), (after - corner) / abs(after - corner)
        mitre = -1j * (into + out) / max(1e-9, 1 + (into.conjugate() * out).real)
        corners.append(corner + growth * mitre / max(1, abs(mitre) / LONGEST_MITRE))
    return corners


def joined(outlines: list[Outline], reach: float, smoothing: float) -> Outline | None:
    """The outline of shapes that lie within `reach` of each other, or None if they fall apart."""
    shapes, seam = polygons(outlines), SEAM * reach
    union = shapely.union_all(shapely.buffer(shapes, seam, join_style="mitre", mitre_limit=50))
    parts = shapely.get_parts(union.buffer(-seam, join_style="mitre", mitre_limit=50))
    if shapely.area(parts).max(initial=0) <= 0.95 * shapely.area(parts).sum():
        return None
    rings = shapely.get_rings(shapely.orient_polygons(parts[shapely.area(parts).argmax()]))
    loops = ([complex(*point) for point in ring.coords[:-1]] for ring in rings)
    return [simplified(loop, smoothing) for loop in loops]


def true_pieces(scene: Scene, fit: Fit) -> dict[int, Outline]:
    """The pieces by their numbers, without those that are mere specks."""
    kept = {hint.piece for hint in scene.hints} | {scene.areas.index(max(scene.areas))}
    return {
        number: [grown(simplified(loop, fit.noise), fit.growth) for loop in piece]
        for number, piece in enumerate(scene.pieces)
        if number in kept or not is_speck(piece, fit)
    }


def true_frame(scene: Scene, fit: Fit) -> Outline:
    """The loops of all the openings."""
    return [
        grown(simplified([point * fit.scale for point in loop], fit.noise), -fit.inset)
        for opening in scene.frame
        for loop in opening
    ]


def is_speck(piece: Outline, fit: Fit) -> bool:
    return 2 * area(piece) / perimeter(piece) + fit.growth < SPECK * fit.noise
