"""Comparing with another version."""
