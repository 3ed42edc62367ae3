"""Vectors for tokens: making, comparing and flattening them."""
