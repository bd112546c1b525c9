"""Growing groups of curved pieces, the surest joint first."""
