"""Cut files: the lines for a laser, and their SVG, DXF and PDF."""
