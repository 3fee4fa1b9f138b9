"""Models' buffers and textures on the GPU, and the draw lists that use them."""
