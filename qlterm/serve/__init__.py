"""Give each SSH visitor an app of their own."""
