"""Values worked out once for each opened file."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from viewer.app.state.document import Document
from viewer.model import RenderModel

Value = TypeVar("Value")


def per_document(make: Callable[[RenderModel], Value]) -> Callable[[Document], Value]:
    """Remember `make(model)` while the document lives, so a hidden panel keeps no old model alive."""
    values: WeakKeyDictionary[Document, Value] = WeakKeyDictionary()

    def value(document: Document) -> Value:
        if (known := values.get(document)) is None:
            known = values[document] = make(document.model)
        return known

    return value
