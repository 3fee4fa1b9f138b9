"""The curves of the selected bone, and of morphs."""
