"""Neverwinter Nights MDL, binary and ASCII."""
