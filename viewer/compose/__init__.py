"""Models made from other models, or from formulas."""
