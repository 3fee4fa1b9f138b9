"""id Tech and The Dark Mod. Each format is a module with `load`, named by its row in the registry."""
