"""A gprim's polygons, and its primvars spread over their corners."""

from typing import Any

import numpy as np
from pxr import UsdGeom

from viewer.formats.contract import REMEDY
from viewer.formats.usd import shapes
from viewer.formats.usd.stage import Stage
from viewer.maths import Floats, Ints
from viewer.maths.polygons import triangulate
from viewer.maths.surfaces import smooth_normals
from viewer.model import ModelError, MorphTarget, limits


def array(value: Any, kind: type = np.int64) -> Any:
    """A copy of an attribute's array, which is empty if it has no value."""
    return np.array(() if value is None else value, kind)


class Surface:
    """`corners` names each corner's point and `sizes` counts each face's corners. Points are faces of one corner."""

    def __init__(self, stage: Stage, prim: Any) -> None:
        self._stage, self._prim = stage, prim
        self._made_normals: Floats | None = None
        self.is_cloud = prim.IsA(UsdGeom.Points)
        self._is_shape = prim.GetTypeName() in shapes.KINDS
        if self._is_shape:
            self.points, faces, self._made_normals = shapes.read_shape(prim, stage.time)
            self.corners, self.sizes = faces.ravel(), np.full(len(faces), faces.shape[1])
        else:
            self.points = array(self._value("points"), np.float64).reshape(-1, 3)
            limits.check("vertices", len(self.points))
            if self.is_cloud:
                self.corners, self.sizes = np.arange(len(self.points)), np.ones(len(self.points), np.int64)
            else:
                self.corners, self.sizes = self._faces()
        self.elements, self.face_of = self._elements()

    def normals(self) -> "Floats | None":
        """For each corner. A subdivision surface without any is shaded smooth, and a polygon mesh flat."""
        if (normals := self.primvar("normals", 3)) is not None:
            return normals
        if (given := self._value("normals")) is not None and len(given):
            interpolation = UsdGeom.PointBased(self._prim).GetNormalsInterpolation()
            if (normals := self._spread("normals", given, interpolation, 3)) is not None:
                return normals
        if self._value("subdivisionScheme") not in (None, "none", "bilinear"):
            return smooth_normals(self.points, self.corners[self.elements])[self.corners]
        return None if self._made_normals is None else self._made_normals[self.corners]

    def frames(self, shaded: bool) -> dict[float, MorphTarget]:
        """Its points' time samples, by time code, as offsets from rest. `shaded` adds those of its normals."""
        if self._is_shape or len(times := self._prim.GetAttribute("points").GetTimeSamples()) < 2:
            return {}
        limits.check("vertices", len(times) * len(self.points), str(self._prim.GetPath()))
        frames, triangles = {}, self.corners[self.elements]
        at_rest = smooth_normals(self.points, triangles) if shaded and not self.is_cloud else None
        for time in times:
            points = array(self._prim.GetAttribute("points").Get(time), np.float64).reshape(-1, 3)
            corners = self.corners if self.is_cloud else array(self._prim.GetAttribute("faceVertexIndices").Get(time))
            if len(points) != len(self.points) or not np.array_equal(corners, self.corners):
                message = "its faces or the number of its points change, so it stays as it starts"
                self._stage.report.add("vertex-cache-ignored", str(self._prim.GetPath()), message)
                return {}
            turned = None if at_rest is None else smooth_normals(points, triangles) - at_rest
            frames[time] = MorphTarget(points - self.points, turned)
        return frames

    def primvar(self, name: str, width: int) -> "Floats | None":
        """(corners, width), from the prim or from an ancestor."""
        primvar = UsdGeom.PrimvarsAPI(self._prim).FindPrimvarWithInheritance(name)
        if not primvar or (values := primvar.Get(self._stage.time)) is None:
            return None
        indices = array(primvar.GetIndices(self._stage.time)) if primvar.IsIndexed() else None
        return self._spread(name, values, primvar.GetInterpolation(), width, indices)

    def _spread(
        self, name: str, given: Any, interpolation: str, width: int, indices: "Ints | None" = None
    ) -> "Floats | None":
        values = array(given, np.float64)
        if not values.size:
            return None
        values = values.reshape(-1, 1 if width == 1 else values.shape[-1] if values.ndim else 1)
        if interpolation == "constant":
            picks = np.zeros_like(self.corners)
        elif interpolation == "uniform":
            picks = np.arange(len(self.sizes)).repeat(self.sizes)
        else:
            picks = np.arange(len(self.corners)) if interpolation == "faceVarying" else self.corners
        fits = indices is None or _within(picks, len(indices))
        if fits and indices is not None:
            picks = indices[picks]
        if fits and _within(picks, len(values)) and values.shape[1] >= width:
            spread: Floats = values[picks, :width]
            return spread
        message = f"its {interpolation} primvar {name!r} does not fit its faces"
        self._stage.report.add("attribute-dropped", str(self._prim.GetPath()), message)
        return None

    def _value(self, name: str) -> Any:
        return self._prim.GetAttribute(name).Get(self._stage.time) if self._prim.HasAttribute(name) else None

    def _faces(self) -> tuple[Ints, Ints]:
        corners, sizes = array(self._value("faceVertexIndices")), array(self._value("faceVertexCounts"))
        limits.check("indices", len(corners))
        if (sizes < 0).any() or sizes.sum() != len(corners):
            raise ModelError(f"its faces have {sizes.sum():,} corners, but it lists {len(corners):,}; {REMEDY}")
        if not _within(corners, len(self.points)):
            raise ModelError(f"a face names a point that is not among its {len(self.points):,}; {REMEDY}")
        return corners, sizes

    def _elements(self) -> tuple[Ints, Ints]:
        """The corners of each counter-clockwise triangle or of each point, and the face that it is of."""
        if self.is_cloud:
            return self.corners[:, None], self.corners
        triangles, faces = triangulate(self.points[self.corners], self.sizes)
        if not self._is_shape and self._value("orientation") == "leftHanded":
            triangles = triangles[:, ::-1]
        kept = ~np.isin(faces, array(self._value("holeIndices")))
        return triangles[kept], faces[kept]


def _within(indices: Ints, count: int) -> bool:
    return not len(indices) or bool(indices.min() >= 0 and indices.max() < count)
