"""Ways to see a search: as a tree, or replayed on its board."""
