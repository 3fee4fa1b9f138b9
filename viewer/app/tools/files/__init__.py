"""Opening and reloading files, and adding clips from others."""
