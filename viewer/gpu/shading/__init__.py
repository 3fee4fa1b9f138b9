"""Shader variants, blend modes, environment maps and the colour maps of the debug views."""
