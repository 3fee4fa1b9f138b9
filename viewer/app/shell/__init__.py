"""The window itself: its loop, layout, menus and commands."""
