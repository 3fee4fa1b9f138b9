"""Putting one model's clips on another."""
