"""Draws pictures of pieces, and trains the segmenter on them. See docs/internals/segmenter.md."""
