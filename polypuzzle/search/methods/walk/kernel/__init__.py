"""The compiled inner loop: one tree walk, and the geometry that it calls."""
