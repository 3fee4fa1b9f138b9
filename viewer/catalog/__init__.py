"""The models of a folder or an archive, each with a card and pictures that are made in the background and cached."""
