"""What `import qlterm` offers; the command line is thin over it."""
