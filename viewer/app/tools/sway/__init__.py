"""Vertex springs and spring bones."""
