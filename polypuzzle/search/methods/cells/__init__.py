"""Worn cells, as of cracks, which meet edge to edge and three to a corner."""
