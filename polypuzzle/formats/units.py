"""Units of length."""

# How many millimetres each one is. "px" is left out: a picture's pixel has no fixed size.
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "inch": 25.4, "pt": 25.4 / 72}
CSS_PIXEL = 25.4 / 96  # mm
