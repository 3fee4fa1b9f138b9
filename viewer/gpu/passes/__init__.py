"""The render passes, and the encoder through which they draw."""
