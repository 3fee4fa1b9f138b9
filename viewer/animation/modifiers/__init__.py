"""Pose modifiers: the steps that follow sampling and blending."""
