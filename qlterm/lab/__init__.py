"""A live run and its modes: what the app's worker runs."""
