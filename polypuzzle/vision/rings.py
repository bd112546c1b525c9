"""Small helpers for rings held as n × 2 arrays of pixel coordinates."""

import cv2
import numpy as np

Array = np.ndarray

CURL = 30  # the edges of a sheet of paper stray by its width over this
FEWEST_POINTS = 8  # of a resampled ring, so that each has a direction


def following(values: Array) -> Array:
    """For each item of a ring, the next one."""
    return np.concatenate([values[1:], values[:1]])


def preceding(values: Array) -> Array:
    return np.concatenate([values[-1:], values[:-1]])


def cross(first: Array, second: Array) -> Array:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def norm(vectors: Array) -> Array:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def signed_area(ring: Array) -> float:
    return float(cv2.contourArea(ring.astype(np.float32), oriented=True))


def edge_lengths(ring: Array) -> Array:
    return norm(following(ring) - ring)


def turns(ring: Array) -> Array:
    """The change of direction at each corner, in radians: positive if convex on a positive ring."""
    after = following(ring) - ring
    before = preceding(after)
    return np.arctan2(cross(before, after), (before * after).sum(axis=1))


def contains(ring: Array, point: Array) -> bool:
    return cv2.pointPolygonTest(ring.astype(np.float32), tuple(map(float, point)), False) > 0


def simplified(ring: Array, tolerance: float) -> Array:
    return cv2.approxPolyDP(ring.astype(np.float32), tolerance, True)[:, 0].astype(float)


def smoothed(ring: Array, sigma: float) -> Array:
    """Blurred along its length, over `sigma` points. Any values of a ring's points will do."""
    margin = int(4 * sigma) + 2
    wrapped = ring.take(np.arange(-margin, len(ring) + margin), axis=0, mode="wrap").astype(float)
    blurred = cv2.GaussianBlur(wrapped.reshape(len(wrapped), -1), (1, 0), 0, sigmaY=sigma)
    return blurred[margin:-margin].reshape(ring.shape)


def off_border(points: Array, shape: tuple[int, ...]) -> Array:
    """Those pixels that are not on the edge of a picture of this shape."""
    return points[((points > 0) & (points < np.array(shape[1::-1]) - 1)).all(axis=1)]


def border(pixels: Array) -> Array:
    """The pixels along a picture's edge."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def main_corners(ring: Array) -> Array:
    """Those that a sheet of paper has, for all its curl."""
    return simplified(ring, abs(signed_area(ring)) ** 0.5 / CURL)


def is_four_sided(ring: Array) -> bool:
    return len(main_corners(ring)) == 4


def shrunk(pixels: Array, factor: int) -> Array:
    """Each square of `factor` pixels averaged to one. Leftover rows and columns are dropped."""
    if factor == 1:
        return pixels
    height, width = (max(1, side // factor) for side in pixels.shape[:2])
    whole = pixels[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def disc(radius: float) -> Array:
    """A structuring element."""
    steps = np.arange(-int(radius), int(radius) + 1)
    return (np.hypot(steps[:, None], steps) <= radius).astype(np.uint8)


def box_area(ring: Array) -> float:
    """That of the least rectangle round it."""
    return float(np.prod(cv2.minAreaRect(ring.astype(np.int32))[1]))


def grown(mask: Array, reach: float) -> Array:
    return cv2.dilate(mask.view(np.uint8), disc(reach)) > 0


def distances_along(ring: Array) -> Array:
    """From the first corner to each corner, and on round to the first again."""
    return np.r_[0, edge_lengths(ring).cumsum()]


def resampled(ring: Array, step: float) -> Array:
    """Points at even steps of about this length, from the first corner."""
    along = distances_along(ring)
    count = max(FEWEST_POINTS, round(along[-1] / step))
    wanted = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(wanted, along, np.r_[axis, axis[0]]) for axis in ring.T])


def outward(ring: Array) -> Array:
    """Unit normals at the points of a smooth ring, which has the material on its usual side."""
    along = following(ring) - preceding(ring)
    return along[:, ::-1] * (1, -1) / np.maximum(norm(along), 1e-9)[:, None]


def sample_across(image: Array, points: Array, normals: Array, offsets: Array) -> Array:
    """One row of values for each point, and one column for each offset along its normal."""
    x, y = ((points[:, i, None] + normals[:, i, None] * offsets).astype(np.float32) for i in (0, 1))
    values = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.astype(np.float32)


def peak_weights(rows: Array) -> Array:
    """For finding the centre of each row's peak: how far its values are above half of it."""
    return np.maximum(rows - 0.5 * rows.max(axis=1, keepdims=True), 0) + 1e-9
