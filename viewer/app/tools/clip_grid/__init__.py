"""The clip grid: all of a model's clips playing at once."""
