"""Loose lines as a network: joined where they meet or nearly meet, each stretch kept once."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from polypuzzle.formats.drawing.strokes import MAX_POINTS, check_limit

MAX_MEETINGS = 1_000_000  # pairs of lines that touch or cross
IN_A_LINE = 3  # meetings that do not count: an edge with itself and its two neighbours
MAX_NEAR = 20_000_000  # pairs whose bounding boxes overlap; each costs a test


def near_pairs(these: np.ndarray, those: np.ndarray, distance: float) -> np.ndarray:
    """Indices, shaped (2, n), of geometries within `distance` of each other.

    They are found a batch at a time, so that a scribble is refused before it fills the memory.
    """
    tree = shapely.STRtree(those)
    boxes = shapely.box(*(shapely.bounds(these) + np.array([-1, -1, 1, 1]) * distance).T)
    batch = max(1, MAX_NEAR // max(1, len(those)))
    found, near, meetings = [np.empty((2, 0), int)], 0, 0
    for start in range(0, len(these), batch):
        near += tree.query(boxes[start : start + batch]).shape[1]
        check_limit(near, MAX_NEAR, "lines lying over one another")
        this, that = tree.query(these[start : start + batch], "dwithin", distance)
        meetings += len(this) - IN_A_LINE * len(these[start : start + batch])
        check_limit(meetings, MAX_MEETINGS, "places where lines meet")
        found.append(np.array([this + start, that]))
    return np.hstack(found)


def groups(count: int, pairs: np.ndarray) -> np.ndarray:
    """For each of `count` things, the number of the group that `pairs` link it into."""
    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def stretches(lines: Sequence[np.ndarray], fine: float) -> tuple[np.ndarray, np.ndarray]:
    """The distinct straight stretches of `lines`, shaped (n, 2, 2), and the first line on each.

    Corners within `fine` of each other become one, and a stretch is split at any corner on it.
    """
    points = np.vstack(lines)
    owner = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    _, first, corner = np.unique(points, axis=0, return_index=True, return_inverse=True)
    spots = shapely.points(points[first])
    group = groups(len(spots), near_pairs(spots, spots, fine))
    corners = points[first][np.unique(group, return_index=True)[1]]
    corner = group[corner]

    joined = owner[:-1] == owner[1:]
    edges, owner = _distinct(np.column_stack([corner[:-1], corner[1:]])[joined], owner[1:][joined])
    on, edge = near_pairs(shapely.points(corners), shapely.linestrings(corners[edges]), fine)
    start, end = corners[edges[edge, 0]], corners[edges[edge, 1]]
    order = np.lexsort((((corners[on] - start) * (end - start)).sum(axis=1), edge))
    on, edge = on[order], edge[order]
    joined = edge[:-1] == edge[1:]
    edges, owner = _distinct(np.column_stack([on[:-1], on[1:]])[joined], owner[edge[1:]][joined])
    return corners[edges], owner


def chains(segments: np.ndarray) -> np.ndarray:
    """Segments shaped (n, 2, 2) as line strings that run from one junction or end to the next."""
    lines = shapely.multilinestrings(shapely.linestrings(segments))
    return shapely.get_parts(shapely.line_merge(lines))


def enclosed(
    lines: Sequence[np.ndarray], fine: float, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """The faces that `lines` enclose once gaps up to `reach` are closed, and the loose lines."""
    mended = _mended(_noded(lines, fine), reach)
    faces, _, loose, _ = shapely.polygonize_full(_noded(mended, fine))
    return shapely.get_parts(faces), shapely.get_parts(shapely.line_merge(loose))


def _distinct(edges: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(owner, kind="stable")
    order = order[edges[order, 0] != edges[order, 1]]
    edges, first = np.unique(np.sort(edges[order], axis=1), axis=0, return_index=True)
    return edges, owner[order][first]


def _noded(lines: Sequence[np.ndarray], fine: float) -> np.ndarray:
    if not lines:
        return np.array([], object)
    segments = shapely.linestrings(stretches(lines, fine)[0])
    near_pairs(segments, segments, 0)  # for its limits: each crossing becomes a node
    network = shapely.union_all(segments)
    check_limit(shapely.get_num_geometries(network), MAX_POINTS, "points")
    return shapely.get_parts(shapely.line_merge(network))


def _mended(network: np.ndarray, reach: float) -> list[np.ndarray]:
    """Loose ends near each other are joined. Others run on, to cross a line they fell short of."""
    lines = [shapely.get_coordinates(chain) for chain in network]
    uses = Counter(tuple(line[end]) for line in lines for end in (0, -1))
    lines = [  # without the stubs of lines that overshoot
        line
        for line, length in zip(lines, shapely.length(network), strict=True)
        if length > reach or (uses[tuple(line[0])] == 1) == (uses[tuple(line[-1])] == 1)
    ]
    # Each is a view that starts at a loose end, so writing to it moves that end of the line.
    loose = [view for line in lines for view in (line, line[::-1]) if uses[tuple(view[0])] == 1]
    if not loose:
        return lines
    tips = np.array([view[0] for view in loose])
    headings = tips - [view[1] for view in loose]
    headings /= np.hypot(*headings.T)[:, None]
    spots = shapely.points(tips)
    group = groups(len(tips), near_pairs(spots, spots, reach))
    order = np.argsort(group, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
        if len(members) == 1:
            meeting = tips[members[0]] + 2 * reach * headings[members[0]]
        else:
            meeting = _meeting(tips[members], headings[members], reach)
        for member in members:
            loose[member][0] = meeting
    return lines


def _meeting(tips: np.ndarray, headings: np.ndarray, reach: float) -> np.ndarray:
    """The point that the lines head for, or their middle when they run side by side."""
    middle = tips.mean(axis=0)
    normals = headings[:, ::-1] * (1, -1)
    shift = np.linalg.lstsq(normals, (normals * (tips - middle)).sum(axis=1), rcond=0.05)[0]
    return middle + shift if np.hypot(*shift) < 3 * reach else middle
