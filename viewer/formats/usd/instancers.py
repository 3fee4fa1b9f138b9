"""Point instancers: which prototype stands where."""

from typing import Any, NamedTuple

import numpy as np
from pxr import Usd, UsdGeom

from viewer.formats.contract import REMEDY
from viewer.formats.usd.stage import Stage
from viewer.formats.usd.surfaces import array
from viewer.maths import Floats
from viewer.model import ModelError

_MOTION = ("positions", "orientations", "orientationsf", "scales")


class Instancer:
    def __init__(self, stage: Stage, prim: Any) -> None:
        self._schema = schema = UsdGeom.PointInstancer(prim)
        self.prototypes = [stage.usd.GetPrimAtPath(path) for path in schema.GetPrototypesRel().GetForwardedTargets()]
        self.times: list[float] = Usd.Attribute.GetUnionedTimeSamples([prim.GetAttribute(name) for name in _MOTION])
        # The library extrapolates by velocities from the time given, so that must be a real one.
        time = Usd.TimeCode(self.times[0]) if self.times and stage.time.IsEarliestTime() else stage.time
        self.picks = array(schema.GetProtoIndicesAttr().Get(time))  # each instance's prototype
        self.rest = self.matrices(time)
        if len(self.rest) != len(self.picks):
            raise ModelError(f"its instances' positions, turns and scales are not {len(self.picks):,} each; {REMEDY}")
        there = np.isin(self.picks, [index for index, each in enumerate(self.prototypes) if each and each.IsActive()])
        where = str(prim.GetPath())
        if not there.all():
            stage.report.add("copies-dropped", where, f"{np.sum(~there):,} instances have no prototype")
        mask = schema.ComputeMaskAtTime(time)
        self.shown = np.flatnonzero(there & array(mask, bool) if len(mask) else there)
        changing = (schema.GetProtoIndicesAttr(), schema.GetInvisibleIdsAttr())
        if any(_changes(attribute) for attribute in changing):
            stage.report.add("track-dropped", where, "instances that come and go stay as they start")

    def matrices(self, time: Any) -> Floats:
        """(instances, 4, 4), from each prototype's parent to the instancer."""
        kind = UsdGeom.PointInstancer
        found = self._schema.ComputeInstanceTransformsAtTime(time, time, kind.ExcludeProtoXform, kind.IgnoreMask)
        matrices: Floats = array(found, np.float64).reshape(-1, 4, 4)
        return matrices

    def needs_nodes(self) -> bool:
        """Whether copies of meshes will not do: something moves, or a prototype holds more than meshes."""
        inside = (
            Usd.PrimRange(each, Usd.TraverseInstanceProxies(Usd.PrimIsActive)) for each in self.prototypes if each
        )
        return len(self.times) > 1 or any(
            prim.GetTypeName() in ("Skeleton", "Camera")
            or prim.HasAPI("LightAPI")
            or any(each.ValueMightBeTimeVarying() for each in prim.GetAuthoredAttributes())
            for prims in inside
            for prim in prims
        )


class Moving(NamedTuple):
    instancer: Instancer
    nodes: list[int]  # of its shown instances


def _changes(attribute: Any) -> bool:
    first = attribute.Get(Usd.TimeCode.EarliestTime())
    return any(attribute.Get(time) != first for time in attribute.GetTimeSamples())
