"""Posing bones by hand."""
