"""Solve and make polygon puzzles."""
