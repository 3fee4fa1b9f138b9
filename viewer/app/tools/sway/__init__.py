"""Vertex springs during playback."""
