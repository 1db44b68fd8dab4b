"""Screens and dialogs. They know widgets, and open each other through the app."""
