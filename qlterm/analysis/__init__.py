"""Exact solving, evaluation, diagnosis and comparisons."""
