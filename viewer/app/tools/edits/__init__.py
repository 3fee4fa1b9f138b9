"""Edits of a model: applying them, listing them, and the ghost of before."""
