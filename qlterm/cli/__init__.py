"""Options in, text or JSON out. Everything heavy is imported late, so that --help is instant."""
