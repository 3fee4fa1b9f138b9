"""A folder for each tool of the window."""
