"""Trails, onion skins and root motion."""
