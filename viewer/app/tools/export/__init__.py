"""Exporting what is shown."""
