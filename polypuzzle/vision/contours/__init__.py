"""From a region to its true outline: a polygon with sub-pixel corners, or a curve."""
