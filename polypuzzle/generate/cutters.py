"""The styles that part a frame cut by cut: bent cuts, crossing lines, and paths on a grid."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import shapely
from numpy.random import Generator

from polypuzzle.generate.standard import PASSABLE, PieceStandard
from polypuzzle.geometry import straightened
from polypuzzle.model import InputError

TRIES = 60  # cuts tried on a piece before the best passable one is taken
CELLS = 25  # grid squares to a piece, on average; with 9, many puzzles have a second solution
WORTH_CROSSING = 0.8  # the least quality of a part: a long line is worth some smaller pieces
MOST_TRIES = 10 * TRIES  # after which a piece with no passable cut stays whole
LINES_TRIED, LINES_IN_ALL = (2, 40), 2000  # for each crossing cut, and as a budget for a puzzle

# A path on the grid.
COLUMNS = 0.85, 1.2  # times those wanted: leeway for squares that fill the height too
SIDE_LUCK = 0.7, 1.3  # factors on a piece's sides, so that it is not always cut the shorter way
START = 0.3, 0.7  # of the way across the piece, clear of its ends
JOG_CHANCE, JOGS = 0.5, (-2, -1, -1, 1, 1, 2)  # at each square, and by how many

# A bent line. Lengths are in sides of a square of the piece's area, and angles in radians.
BENDS = 0, 1, 1, 2, 2  # to choose from; straight cuts make pieces that are too much alike
SLANT = 0.5  # the standard deviation from straight across the piece
OFF_CENTRE = -0.2, 0.2  # where it first bends, along each axis
TURN, LEG = (0.4, 1.2), (0.25, 0.4)  # at a bend and between two: plain enough to see in a scan

Knife = Callable[[shapely.Polygon], shapely.LineString]
Line = tuple[shapely.LineString, list[int]]  # with the pieces that it meets, in order
Halves = dict[int, list[shapely.Polygon]]  # the parts of each piece that a line cuts


def cuts(standard: PieceStandard, rng: Generator) -> list[shapely.Polygon]:
    """The largest piece is cut again and again, by a line with up to two bends."""

    def knife(piece: shapely.Polygon) -> shapely.LineString:
        return bent_line(piece, rng.choice(BENDS), rng)

    return divide(standard.frame.geoms, knife, standard)


def crossing(standard: PieceStandard, rng: Generator) -> list[shapely.Polygon]:
    """Straight lines across the frame. A line stops short only where it would leave a sliver."""
    pieces = list(standard.frame.geoms)
    lines_tried = int(np.clip(LINES_IN_ALL // standard.pieces, *LINES_TRIED))
    for _ in range(standard.pieces):
        room = standard.pieces - len(pieces)
        if room == 0:
            break
        largest = int(np.argmax(shapely.area(pieces)))
        lines = [_line_through(pieces, largest, standard, rng) for _ in range(lines_tried)]
        halves = _best_crossing(pieces, largest, lines, room, standard)
        pieces = [part for n, piece in enumerate(pieces) for part in halves.get(n, [piece])]
    return divide(pieces, lambda piece: bent_line(piece, 0, rng), standard)


def grid(standard: PieceStandard, rng: Generator) -> list[shapely.Polygon]:
    """Polyominoes: the largest piece is cut again and again, along the lines of a square grid."""
    origin = np.array(standard.frame.bounds[:2])
    width, height = standard.frame.bounds[2:] - origin
    wanted = width * math.sqrt(CELLS) / standard.side
    counts = range(max(1, round(COLUMNS[0] * wanted)), math.ceil(COLUMNS[1] * wanted) + 1)
    # Squares should fill the height too, as nearly as they can.
    cell = width / min(counts, key=lambda n: round(abs(math.remainder(n * height / width, 1)), 6))

    def knife(piece: shapely.Polygon) -> shapely.LineString:
        low, high = np.rint((np.reshape(piece.bounds, (2, 2)) - origin) / cell).astype(int)
        along = int(np.argmin((high - low) * rng.uniform(*SIDE_LUCK, 2)))
        level = round(low[1 - along] + rng.uniform(*START) * (high - low)[1 - along])
        path = [(low[along] - 1, level)]
        for step in range(low[along] + 1, high[along]):
            if rng.random() < JOG_CHANCE:
                path += [(step, level), (step, level := level + rng.choice(JOGS))]
        path.append((high[along] + 1, level))
        return shapely.LineString(origin + cell * np.array(path)[:, :: -1 if along else 1])

    return divide(standard.frame.geoms, knife, standard)


def divide(
    start: Sequence[shapely.Polygon], knife: Knife, standard: PieceStandard
) -> list[shapely.Polygon]:
    """Cut the largest piece until there are enough. Pieces around an island go first."""
    pieces = list(start)
    finished: list[shapely.Polygon] = []
    while room := standard.pieces - len(pieces) - len(finished):
        if not pieces:
            raise InputError(
                f"this frame cannot be cut into {standard.pieces:,} pieces without slivers. "
                "Ask for fewer pieces or another style."
            )
        islands = shapely.get_num_interior_rings(pieces)
        piece = pieces.pop(np.lexsort((shapely.area(pieces), islands > 0))[-1])
        best: tuple[float, list[shapely.Polygon]] = (0.0, [])
        for tried in range(MOST_TRIES):
            attempt = _split(piece, knife(piece), room, standard)
            best = max(best, attempt, key=lambda cut: cut[0])
            if best[0] >= (1 if tried < TRIES else PASSABLE):
                break
        if best[0] >= PASSABLE:
            pieces += best[1]
        else:
            finished.append(piece)
    return pieces + finished


def bent_line(piece: shapely.Polygon, bends: int, rng: Generator) -> shapely.LineString:
    """A line near the middle of `piece`, more often across it than along it."""
    corners = shapely.get_coordinates(piece) @ (1, 1j)
    centre = complex(*piece.centroid.coords[0])
    long_axis = np.angle(((corners - centre) ** 2).sum()) / 2
    direction = np.exp(1j * (long_axis + math.pi / 2 + rng.normal(0, SLANT)))
    size = math.sqrt(piece.area)
    reach = 2 * np.abs(corners - centre).max() + size
    first = centre + size * complex(*rng.uniform(*OFF_CENTRE, 2))
    first -= (bends > 1) * size * direction / 6  # about half a leg, to centre two bends
    path = [first - reach * direction, first]
    side = rng.choice([-1, 1])
    for bend in range(bends):
        direction *= np.exp(1j * side * (-1) ** bend * rng.uniform(*TURN))
        path.append(path[-1] + direction * size * rng.uniform(*LEG))
    path[-1] = path[-1] + reach * direction
    return shapely.LineString([(point.real, point.imag) for point in path])


def _split(
    piece: shapely.Polygon, line: shapely.LineString, room: int, standard: PieceStandard
) -> tuple[float, list[shapely.Polygon]]:
    """The quality of the worst part, and the parts, of which there may be `room` more than now."""
    faces = shapely.get_parts(shapely.polygonize([shapely.union(piece.boundary, line)]))
    parts = faces[shapely.contains(piece, shapely.point_on_surface(faces))]
    if not 2 <= len(parts) <= room + 1:
        return 0.0, []
    quality, tidy = 1.0, []
    for part in sorted(parts, key=lambda part: part.area):
        tidy.append(straightened(part, standard.epsilon))
        quality = min(quality, standard.quality(tidy[-1]))
        if quality < PASSABLE:
            return 0.0, []
    return quality, tidy


def _line_through(
    pieces: list[shapely.Polygon], first: int, standard: PieceStandard, rng: Generator
) -> Line:
    """A straight line across piece `first`, drawn on past the frame both ways."""
    start, end = shapely.get_coordinates(bent_line(pieces[first], 0, rng))
    reach = (end - start) / math.dist(start, end) * standard.rim.length
    line = shapely.LineString([start - reach, end + reach])
    met = np.flatnonzero(shapely.intersects(line, pieces))
    chords = shapely.intersection(line, [pieces[index] for index in met])
    return line, met[np.argsort(shapely.line_locate_point(line, shapely.centroid(chords)))].tolist()


def _best_crossing(
    pieces: list[shapely.Polygon], first: int, lines: list[Line], room: int, standard: PieceStandard
) -> Halves:
    """Of the lines that get right across, or failing that of all, the one that parts the most."""
    cut: dict[int, Halves] = {}
    for number, (line, met) in sorted(enumerate(lines), key=lambda each: -len(each[1][1])):
        cut[number] = _cross(pieces, first, line, met, room, standard)
        if len(cut[number]) == len(met):
            return cut[number]
    return max((cut[number] for number in sorted(cut)), key=len)


def _cross(
    pieces: list[shapely.Polygon],
    first: int,
    line: shapely.LineString,
    met: list[int],
    room: int,
    standard: PieceStandard,
) -> Halves:
    """Cut along a line both ways from piece `first`, for as long as that leaves sound parts."""
    halves: Halves = {}
    if first in met:
        at = met.index(first)
        for run in (met[at:], met[:at][::-1]):
            for index in run:
                quality, parts = _split(pieces[index], line, room, standard)
                if quality < WORTH_CROSSING:
                    break
                halves[index] = parts
                room -= len(parts) - 1
            if not halves:
                break
    return halves
