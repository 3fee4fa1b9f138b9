"""Models' buffers and textures on the GPU."""
