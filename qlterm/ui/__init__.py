"""Screens and widgets: they draw frames and send commands."""
