"""The revising desk, as the Write and Check tabs both have it."""
