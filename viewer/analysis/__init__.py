"""What can be worked out about a rig without drawing it."""
