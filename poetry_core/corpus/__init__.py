"""Reading, cleaning and fetching poems."""
