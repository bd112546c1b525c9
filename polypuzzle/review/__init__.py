"""Looking over what was read, and correcting it, before a search.

`reading` gives a `Draft`: the pieces and openings, each on the sheet where it was seen. Each of the
`corrections` makes a new draft from an old one, and `Draft.puzzle` is what they all come to.
"""
