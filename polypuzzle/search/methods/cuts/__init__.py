"""Joining loose pieces into blocks before a walk: sure pairs, or the halves of every cut."""
