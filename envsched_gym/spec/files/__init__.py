"""Finding and reading files, with the line of every value."""
