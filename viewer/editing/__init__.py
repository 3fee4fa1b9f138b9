"""Edits: small values that each give a new model, and the repairs that findings lead to."""
