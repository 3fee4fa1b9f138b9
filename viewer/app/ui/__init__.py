"""The theme, and the widgets that every panel uses."""
