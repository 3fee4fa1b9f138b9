"""Keeping work: saving and opening workspaces, autosave, and the start screen."""
