"""Matching curves: jigsaws, tears and shards, with no corners or grid assumed.

These modules import much of scipy, which puzzles with straight edges should not wait for.
"""
