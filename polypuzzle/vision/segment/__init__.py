"""Which pixels are the top faces of pieces, by one small network."""
