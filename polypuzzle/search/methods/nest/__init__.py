"""Packing at any angle: lay all pieces, and move them about until none overlap.

`convex` and `shapes` make the tables, `choosing` picks the pieces to try, `nester` runs the
`kernel` on them, and `method` shares the work among attempts. See docs/internals/nest.md.
"""
