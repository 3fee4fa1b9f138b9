"""The bone tree."""
