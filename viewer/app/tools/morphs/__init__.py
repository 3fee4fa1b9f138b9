"""The Morphs tab."""
