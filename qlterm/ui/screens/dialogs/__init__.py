"""The dialogs. Each loads when it is first opened."""
