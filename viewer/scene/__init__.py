"""Several models as one scene: its plain description, the live objects, and the way from one to the other. No GL.

Only `description`, `modes` and `command_line` are light enough for the command line to import while it parses.
"""
