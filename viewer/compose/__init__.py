"""Models made from other models, or from formulas."""

from viewer.compose.combiner import Combiner

__all__ = ["Combiner"]
