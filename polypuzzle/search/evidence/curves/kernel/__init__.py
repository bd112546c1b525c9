"""The compiled part of matching curves: how two outlines touch, and how two groups do."""
