"""The compiled part: `overlap` measures, `relax` slides, `moves` and `rounds` search."""
