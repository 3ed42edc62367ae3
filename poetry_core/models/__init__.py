"""The language models. Start with textbook.py, then network.py."""
