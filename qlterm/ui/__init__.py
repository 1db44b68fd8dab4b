"""Screens and widgets: they draw snapshots and send commands."""
