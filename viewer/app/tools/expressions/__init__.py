"""An avatar's expressions and gaze."""
