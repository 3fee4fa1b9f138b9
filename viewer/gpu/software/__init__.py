"""Measures that pay only on software GL."""
