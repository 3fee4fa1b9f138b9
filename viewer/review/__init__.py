"""The HTML pages: Jinja2 templates, and the typed records that fill them."""
