"""Backtracking search: one engine, and the classic problems on it."""

from backtrack.errors import ClusterError, InputError
from backtrack.meter import Limits, Meter, Statistics

__all__ = ["ClusterError", "InputError", "Limits", "Meter", "Statistics"]
