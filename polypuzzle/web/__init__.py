"""The page of `polypuzzle serve`: a second front over `api`, beside the command line.

`server` listens, `guard` turns strangers away, and `routes` answers the page in `static/`. Each
puzzle has a `workspace`, whose slow `jobs` run in a `worker` process.
"""
