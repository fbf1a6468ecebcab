"""Finding files and reading them as tables."""
