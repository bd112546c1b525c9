"""A printed jigsaw on a table, perhaps half done, and the box that it came in."""

from dataclasses import replace

import cv2
import numpy as np
import shapely
from PIL import Image

import polypuzzle
from polypuzzle import Piece, Placement, Shape
from polypuzzle.generate import Print, render_photos, render_scan
from polypuzzle.geometry import without_seams

PIECE, DPI = 20, 100  # mm


def artwork(seed=0, size=(600, 450)):
    """Blots of every size, in no colour that a card could be mistaken for."""
    lot = np.random.default_rng(seed)
    layers = [
        cv2.resize(lot.normal(size=(3 * n, 4 * n, 3)), size, None, 0, 0, 2) for n in (1, 4, 10)
    ]
    blots = sum(layers) @ [[14, 11, 11], [11, 14, 11], [11, 11, 14]]
    return np.add(blots, (165, 125, 120)).clip(20, 245).astype(np.uint8)


def box(art, path):
    """A photo of it from aside: paler, within a border, and with a label over one corner."""
    lid = cv2.copyMakeBorder(art // 5 * 4 + 45, *[25] * 4, cv2.BORDER_CONSTANT, value=(20, 50, 110))
    lid[:60, :110] = 200, 30, 30
    height, width = lid.shape[:2]
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    view = cv2.getPerspectiveTransform(
        corners, np.float32([(90, 60), (730, 90), (760, 560), (50, 530)])
    )
    Image.fromarray(cv2.warpPerspective(lid, view, (800, 600), borderValue=(170, 130, 80))).save(
        path
    )
    return path


class Table:
    """`places` has each piece where it belongs. Those that are not `loose` are one part."""

    def __init__(self, count=12, loose=None, style="jigsaw", seed=0, art=None):
        side = PIECE * (count / 12) ** 0.5
        answer = polypuzzle.generate(count, style, seed, size=(4 * side, 3 * side), flips=False)
        self.art = artwork(seed) if art is None else art
        self.places = {p.piece: p.polygon(answer.puzzle.shapes[p.piece]) for p in answer.placements}
        self.rim = answer.puzzle.frame[0].polygon.exterior
        self.pieces = [p for p in answer.puzzle.pieces if not loose or loose(self, p.id)]
        if rest := [self.places[p.id] for p in answer.puzzle.pieces if p not in self.pieces]:
            self.places["part"] = max(without_seams(rest, 0.05), key=shapely.area)
            self.part = Piece("part", Shape.of(self.places["part"].simplify(0.02)))
            whole = replace(answer.puzzle, pieces=(*answer.puzzle.pieces, self.part))
            placements = (*answer.placements, Placement("part", False, 0, (0, 0)))
            answer = replace(answer, puzzle=whole, placements=placements)
        self.answer, self.shown = answer, {}

    def is_inside(self, name):
        return self.places[name].distance(self.rim) > 1

    def shoot(self, path, pieces=None, photo=False, dpi=DPI, seed=0):
        """A scan of some pieces, by default the loose ones, or a photo from a height of its own."""
        some = replace(self.answer.puzzle, frame=(), pieces=tuple(pieces or self.pieces))
        how = {"printed": Print(self.art, self.answer), "dpi": dpi, "seed": seed}
        scan = next(render_photos(some, 1, **how)) if photo else render_scan(some, **how)
        scan.save(path)
        self.shown[path.name] = {name: shapely.Polygon(ring) for name, ring in scan.pieces.items()}
        return path

    def names(self, puzzle):
        """The true name of each piece that was read, by its id."""
        names = {}
        for picture in puzzle.pictures:
            shown = self.shown[picture.path.rpartition("/")[2]]
            for name, ring in picture.pieces.items():
                apart = shapely.hausdorff_distance([*shown.values()], shapely.Polygon(ring))
                names[name] = [*shown][apart.argmin()]
        return names

    def spot(self, scan, name):
        """A pixel of a scan of the part, on the edge where a piece goes."""
        edge, seen = self.places["part"].boundary, self.shown[scan]["part"]
        seam = shapely.line_merge(self.places[name].boundary & edge.buffer(0.2))
        point = max(shapely.get_parts(seam), key=shapely.length).interpolate(0.3, normalized=True)
        corner = np.subtract(seen.bounds[:2], np.multiply(edge.bounds[:2], DPI / 25.4))
        return (corner + np.multiply(point.coords[0], DPI / 25.4)).tolist()

    def worst_miss(self, result):
        """How far the placed pieces are from their places, in pieces, as the picture stands."""
        names, shapes = self.names(result.puzzle), result.puzzle.shapes
        placed = [p.polygon(shapes[p.piece]) for p in result.placements]
        true = [self.places[names[p.piece]] for p in result.placements]
        here, there = (
            shapely.get_coordinates(shapely.centroid(each)) @ (1, 1j) for each in (placed, true)
        )
        fit = np.polyfit(here, there, 1)
        assert not result.puzzle.reference or abs(np.angle(fit[0])) < 0.1
        return abs(np.polyval(fit, here) - there).max() / PIECE
