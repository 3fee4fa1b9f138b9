"""Mixing and cross-fading clips."""
