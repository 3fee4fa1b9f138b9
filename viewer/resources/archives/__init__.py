"""Archives and game folders, as places to find files in."""
