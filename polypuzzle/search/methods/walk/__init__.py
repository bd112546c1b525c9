"""The compiled tree walk, and the tables that it reads."""
