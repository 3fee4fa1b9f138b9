"""The list of a file's entries."""
