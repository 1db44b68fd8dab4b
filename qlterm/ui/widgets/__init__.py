"""Things that draw. They know no screen."""
