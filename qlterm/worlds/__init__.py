"""Gymnasium environments as transition arrays plus a layout."""
