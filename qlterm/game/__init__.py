"""Levels as data, and their scoring."""
