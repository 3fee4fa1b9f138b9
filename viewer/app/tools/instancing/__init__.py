"""Scattered copies and crowds."""
