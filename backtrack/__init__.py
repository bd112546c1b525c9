"""Backtracking search."""
