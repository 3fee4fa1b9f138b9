"""Weight maps and the engine preview."""
