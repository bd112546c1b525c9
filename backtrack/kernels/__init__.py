"""Compiled searches. Importing any of them loads numba, so the problems do it only when needed."""
