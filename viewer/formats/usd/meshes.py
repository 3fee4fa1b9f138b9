"""Gprims as meshes: a primitive for each GeomSubset, with its material or its display colour."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdShade, UsdSkel

from viewer.formats.frames import frame_channels, frame_tracks
from viewer.formats.usd.materials import Materials
from viewer.formats.usd.skeletons import Skeletons
from viewer.formats.usd.stage import Stage
from viewer.formats.usd.surfaces import Surface, array
from viewer.maths import Floats, Ints
from viewer.maths.arrays import concatenated_ranges
from viewer.maths.corners import weld
from viewer.maths.surfaces import v_from_top
from viewer.model import Geometry, Material, MorphTarget, Primitive

_UV_TYPES = ("texCoord2f[]", "texCoord2d[]", "texCoord2h[]")


class Meshes:
    """Instances share their mesh if they bind the same materials and inherit the same primvars."""

    def __init__(self, stage: Stage, skeletons: Skeletons) -> None:
        self._stage, self._skeletons = stage, skeletons
        self._materials = Materials(stage)
        self._shared: dict[object, tuple[int | None, int | None]] = {}
        self._frames: dict[int | None, tuple[int, Floats]] = {}  # by mesh: the first frame's channel, and time codes
        self._plain = cache(self._add_plain)

    def add(self, prim: Any, node: int) -> tuple[int | None, int | None]:
        """The mesh and the skin of a prim's node."""
        time = self._stage.time
        two_sided = bool(UsdGeom.Gprim(prim).GetDoubleSidedAttr().Get(time))
        subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets() or [
            subset
            for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim))
            if subset.GetPrim().HasRelationship("material:binding")
        ]
        subsets = [subset for subset in subsets if subset.GetElementTypeAttr().Get() == "face"]
        bindings = [self._materials.bind(each, two_sided) for each in (prim, *(one.GetPrim() for one in subsets))]
        key = prim.GetPath()
        if prim.IsInstanceProxy() and not UsdSkel.Root.Find(prim):
            inherited = UsdGeom.PrimvarsAPI(prim.GetParent()).FindInheritablePrimvars()
            key = (
                prim.GetPrimInPrototype().GetPath(),
                tuple(binding.index for binding in bindings),
                tuple((primvar.GetName(), str(primvar.Get(time))) for primvar in inherited),
            )
        if key not in self._shared:
            self._shared[key] = self._read(prim, subsets, bindings)
        mesh, skin = self._shared[key]
        if mesh in self._frames:
            first, times = self._frames[mesh]
            self._stage.tracks += frame_tracks(node, range(first, first + len(times)), times)
        return mesh, skin

    def _read(self, prim: Any, subsets: list[Any], bindings: list[Any]) -> tuple[int | None, int | None]:
        surface = Surface(self._stage, prim)
        if not len(surface.elements):
            return None, None
        deformation = self._skeletons.deformation(prim, len(surface.points))
        owner = np.zeros(len(surface.sizes), np.int64)  # each face's position in `bindings`
        for position, subset in enumerate(subsets, 1):
            faces = array(subset.GetIndicesAttr().Get(self._stage.time))
            owner[faces[(faces >= 0) & (faces < len(owner))]] = position
        normals, spread = surface.normals(), cache(surface.primvar)
        frames = surface.frames(normals is not None)
        morphs = [*(deformation.morphs if deformation else ()), *frames.values()]
        channels = list(deformation.channels if deformation else ())
        primitives = []
        for position, binding in enumerate(bindings):
            corners = surface.elements[owner[surface.face_of] == position].ravel()
            if not len(corners):
                continue
            material, colors = binding.index, None
            if material is None:
                material, colors = self._display(spread("displayColor", 3), spread("displayOpacity", 1))
            elif binding.color_name:
                colors = spread(binding.color_name, 3)
            uvs = [spread(name, 2) for name in binding.uv_names or _uv_names(prim)]
            if uvs and uvs[0] is None:  # the material names a set that the mesh calls something else
                uvs[0] = next((spread(name, 2) for name in _uv_names(prim)), None)
            sets = [np.zeros((len(surface.corners), 2)) if uv is None else uv for uv in uvs]
            given = sets if any(uv is not None for uv in uvs) else []
            geometry, indices = _welded(surface, corners, normals, given, colors, deformation, morphs)
            primitives.append(Primitive(geometry, indices, material, "points" if surface.is_cloud else "triangles"))
        sampled = frame_channels([f"time {time:g}" for time in frames])
        mesh = self._stage.builder.add_mesh(prim.GetName(), primitives, [*channels, *sampled])
        if frames:
            self._frames[mesh] = len(channels), np.array(list(frames))
        return mesh, deformation.skin if deformation else None

    def _display(self, colors: "Floats | None", opacities: "Floats | None") -> "tuple[int, Floats | None]":
        """The material of faces that have none bound, and their corners' colours if those differ."""
        given = colors if colors is not None else opacities
        if given is None:
            return self._plain((0.8, 0.8, 0.8, 1.0), False), None
        rgba = np.ones((len(given), 4))
        rgba[:, :3] = 0.8 if colors is None else colors
        rgba[:, 3:] = 1 if opacities is None else opacities
        blended = bool((rgba[:, 3] < 1).any())
        if (rgba == rgba[0]).all():
            return self._plain(tuple(rgba[0].tolist()), blended), None
        return self._plain((1.0, 1.0, 1.0, 1.0), blended), rgba

    def _add_plain(self, color: tuple[float, float, float, float], blended: bool) -> int:
        """Two-sided, as usdview draws it: geometry with no material is seldom wound for a renderer that culls."""
        material = Material("displayColor", base_color=color, metallic=0.0, roughness=0.5, double_sided=True)
        return self._stage.builder.add_material(replace(material, alpha_mode="blend") if blended else material)


def _uv_names(prim: Any) -> list[str]:
    """Its first set of texture coordinates, if it has any."""
    primvars = UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
    names = [each.GetPrimvarName() for each in primvars if str(each.GetTypeName()) in _UV_TYPES]
    return ["st"] if prim.HasAttribute("primvars:st") else names[:1]


def _welded(
    surface: Surface,
    corners: Ints,
    normals: "Floats | None",
    uvs: list[Floats],
    colors: "Floats | None",
    deformation: Any,
    morphs: list[MorphTarget],
) -> tuple[Geometry, Ints]:
    """Vertices for these corners, one for each set that agrees in everything, and each corner's vertex."""
    streams = [stream[corners] for stream in (normals, *uvs, colors) if stream is not None]
    first, indices = weld(surface.corners[corners], *streams)
    kept = corners[first]
    points = surface.corners[kept]
    skinned = deformation is not None and deformation.joints is not None
    geometry = Geometry(
        surface.points[points],
        None if normals is None else normals[kept],
        uvs=[v_from_top(uv[kept]) for uv in uvs],
        colors=None if colors is None else colors[kept],
        joints=deformation.joints[points] if skinned else None,
        weights=deformation.weights[points] if skinned else None,
        dq_weights=np.ones(len(points)) if skinned and deformation.dual_quaternion else None,
        morphs=[_target(target, points) for target in morphs],
    )
    return geometry, indices


def _target(target: MorphTarget, points: Ints) -> MorphTarget:
    """A target over the prim's points, as one over vertices that stand at the sorted `points`."""
    rows, vertices = points, None
    if target.vertices is not None:
        moved = np.asarray(target.vertices)
        starts = points.searchsorted(moved)
        counts = points.searchsorted(moved, "right") - starts
        rows = np.arange(len(counts)).repeat(counts)
        vertices = concatenated_ranges(starts, counts)
    positions, normals = (
        None if each is None else np.asarray(each)[rows] for each in (target.positions, target.normals)
    )
    return MorphTarget(positions, normals, vertices=vertices)
