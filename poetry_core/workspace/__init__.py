"""A person's corpora, models and running jobs."""
