"""The page of `polypuzzle serve`: a second front over `api`, beside the command line.

`server` listens, `guard` turns strangers away, and `routes` answers the page in `static/`. The
`shelf` is the folder of puzzles. Each has a `record`, which `keeping` holds on disk, and a
`workspace` in memory, whose slow `jobs` run in a `worker` process.
"""
