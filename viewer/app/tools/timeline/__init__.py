"""The transport and the ruler."""
