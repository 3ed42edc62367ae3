"""Rhyme books, forms and the checker. Nothing here needs torch."""
