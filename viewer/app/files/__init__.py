"""Choosing, reading and watching files."""
