"""The Retarget tab: shows how added clips are mapped onto the character, and corrects it."""
