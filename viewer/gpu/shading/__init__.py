"""Shader variants, lights and the colour maps of the debug views."""
