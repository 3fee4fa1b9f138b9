"""A file per panel, and the logic behind them that needs no UI."""
