"""The asset browser: a folder or archive as a grid of thumbnails."""
