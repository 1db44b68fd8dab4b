"""Saved policies, import and export."""
