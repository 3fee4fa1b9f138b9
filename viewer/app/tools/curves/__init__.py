"""The selected bone's curves."""
