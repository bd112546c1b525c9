"""Reading SVG, DXF and PDF: strokes, then outlines, then a frame and pieces."""
