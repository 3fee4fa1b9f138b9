"""Values that an instance holds over whatever its clip says."""

import math

import numpy as np

from viewer.animation.rig import layout_of
from viewer.maths import Floats, quaternions, transforms
from viewer.model import RenderModel
from viewer.model.geometry import ArrayLike

_TRANSFORM_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


class Overrides:
    """Nodes are given by index. A value that is refused leaves everything as it was."""

    def __init__(self, model: RenderModel) -> None:
        self._model = model
        self.columns: dict[int, float] = {}  # by column of the pose
        self.sheared: dict[int, Floats] = {}  # by node: local matrices that the columns cannot express

    def hold(self, column: int, value: float | None) -> None:
        """None lets go."""
        if value is None:
            self.columns.pop(column, None)
        elif math.isfinite(value):
            self.columns[column] = float(value)
        else:
            raise ValueError(f"the value must be finite, not {value}")

    def hold_transform(
        self, node: int, translation: ArrayLike | None, rotation: ArrayLike | None, scale: ArrayLike | None
    ) -> None:
        layout = layout_of(self._model)
        changes: dict[int, float] = {}
        for (name, width), given in zip(_TRANSFORM_WIDTHS.items(), (translation, rotation, scale), strict=True):
            if given is not None:
                values: Floats = np.asarray(given, np.float64)
                if values.shape != (width,) or not np.isfinite(values).all():
                    raise ValueError(f"a {name} is {width} finite numbers, not {given!r}")
                values = quaternions.normalize(values) if name == "rotation" else values
                changes.update(enumerate(values.tolist(), layout.column(node, name)))
        self.columns |= changes
        self.sheared.pop(node, None)

    def hold_matrices(self, matrices: ArrayLike) -> None:
        count, layout = len(self._model.nodes), layout_of(self._model)
        given = np.array(matrices, np.float64, ndmin=1)[:count]
        if given.shape != (count, 4, 4) or not np.isfinite(given).all():
            raise ValueError(f"expected {count} finite 4x4 matrices, one for each node; found shape {given.shape}")
        parts = transforms.decompose(given)
        self.columns.update(enumerate(np.concatenate(parts, axis=None).tolist(), layout.column(0, "translation")))
        exact = np.isclose(transforms.compose(*parts), given, atol=1e-12, rtol=1e-9).all(axis=(1, 2))
        self.sheared = {node: given[node] for node in np.flatnonzero(~exact).tolist()}

    def release_transform(self, node: int) -> None:
        self.sheared.pop(node, None)
        for column in layout_of(self._model).transform_columns(node):
            self.columns.pop(column, None)

    def moved_nodes(self) -> list[int]:
        """Those with a held translation, rotation or scale."""
        layout = layout_of(self._model)
        held = np.zeros(len(layout.rest))
        held[list(self.columns)] = 1
        parts = [layout.per_node(held, name) for name in _TRANSFORM_WIDTHS]
        return list(np.flatnonzero(np.concatenate(parts, axis=1).any(axis=1)).tolist())

    def visibility(self) -> dict[int, bool]:
        """By node."""
        layout = layout_of(self._model)
        first, count = layout.column(0, "visible"), layout.node_count
        return {column - first: bool(held) for column, held in self.columns.items() if 0 <= column - first < count}

    def weights(self) -> dict[int, float]:
        """By place in `pose.weights`."""
        first = len(layout_of(self._model).rest) - len(self._model.rest.weights)
        return {column - first: held for column, held in self.columns.items() if column >= first}
