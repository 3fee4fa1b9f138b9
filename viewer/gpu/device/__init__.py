"""The OpenGL context, and what lives as long as it does: programs, render targets and caches."""
