"""The window itself: its size, sheets, screenshots, Escape and quitting."""
