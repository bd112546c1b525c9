"""A made-up scan of five pieces and their frame, with one of each fault that a person may mend."""

import numpy as np
from PIL import Image, ImageDraw

SIZE, DPI, FINE = (1300, 900), 150, 2
MM = 25.4 / DPI
WOOD, BED = (205, 165, 110), (25, 28, 34)

OPENING = np.array([(0, 0), (400, 0), (400, 300), (0, 300)]) + 90
PIECES = {
    name: np.add(corners, shift)
    for name, corners, shift in [
        ("upper", [(0, 0), (180, 0), (140, 150), (0, 150)], (120, 510)),
        ("lower", [(0, 150), (140, 150), (170, 300), (0, 300)], (170, 510)),  # against "upper"
        ("chipped", [(180, 0), (400, 0), (290, 160), (140, 150)], (520, 70)),
        ("small", [(140, 150), (290, 160), (170, 300)], (420, 400)),
        ("large", [(400, 0), (400, 300), (170, 300), (290, 160)], (750, 350)),
    ]
}
SEAM = (170, 660), (260, 660)  # where "upper" and "lower" touch
TRUE_TIP, CHIPPED_TIP = (920, 70), (880, 85)
ON_THE_BOARD = 60, 200
SCRAP = np.array([(1050, 80), (1180, 110), (1160, 200), (1070, 180)])


def draw(path, flawed=True, framed=True):
    """Unless `flawed`, there is no scrap, no tip is chipped and no pieces touch."""
    shapes = dict(PIECES)
    if flawed:
        shapes["scrap"] = SCRAP
        shapes["chipped"] = [CHIPPED_TIP if tuple(c) == TRUE_TIP else c for c in PIECES["chipped"]]
    else:
        shapes["lower"] = np.add(PIECES["lower"], (0, 40))
    image = Image.new("RGB", tuple(FINE * side for side in SIZE), BED)

    def fill(corners, colour):
        ImageDraw.Draw(image).polygon((FINE * np.array(corners) - 0.5).ravel().tolist(), colour)

    if framed:
        fill([(40, 40), (540, 40), (540, 440), (40, 440)], WOOD)
    fill(OPENING, BED if framed else WOOD)
    for corners in shapes.values():
        fill(corners, WOOD)
    image.reduce(FINE).save(path, dpi=(DPI, DPI))
    return str(path)


def middle(corners):
    return tuple(np.mean(corners, axis=0).tolist())
