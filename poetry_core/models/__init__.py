"""The networks. Read textbook.py first, then network.py and aids.py."""
