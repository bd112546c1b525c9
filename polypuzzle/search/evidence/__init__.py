"""How well pieces fit, in log odds: polygons by their corners, and the rest along their curves."""
