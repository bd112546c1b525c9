"""How well the print goes on across a seam, straight or curved, in log odds.

Each side predicts the colour at the cut from its own gradient. The miss is weighed by how busy the
print is there, with heavy tails, and set against the misses of that edge's rivals (Gallagher 2012).
`kernel` has the measure, `sampling` what it reads, and `rivals` sets its zero.
"""
