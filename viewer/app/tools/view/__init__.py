"""The View menu, and the background, grid and ground shadow."""
