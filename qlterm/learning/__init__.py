"""Settings, update rules, the compiled loop and the resumable run."""
