"""Several models as one scene: its plain description, the live objects, and the way from one to the other. No GL.

Only `description` is light enough for the command line to import while it parses.
"""
