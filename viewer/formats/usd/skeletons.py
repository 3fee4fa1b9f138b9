"""UsdSkel: each skeleton's joints as nodes, and the skins and blend shapes that deform a mesh."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pxr import Usd, UsdSkel

from viewer.formats.usd.stage import Stage
from viewer.maths import Floats, Ints, transforms
from viewer.model import MorphChannel, MorphTarget


@dataclass(eq=False)
class Skeleton:
    prim: Usd.Prim
    joints: list[str]  # their paths, in the skeleton's order
    nodes: list[int]
    rest: Floats  # (joints, 4, 4), each in its parent's space
    inverse_binds: Floats
    animation: Any  # its `UsdSkel.AnimQuery`, which is false if it has no animation source
    shaped: dict[Any, list[str]] = field(default_factory=dict)  # the blend shapes of each bound mesh, by its path


@dataclass(eq=False)
class Deformation:
    """Its arrays have a row for each of the prim's points."""

    skin: int | None = None
    joints: "Ints | None" = None
    weights: "Floats | None" = None
    dual_quaternion: bool = False
    morphs: list[MorphTarget] = field(default_factory=list)
    channels: list[MorphChannel] = field(default_factory=list)


class Skeletons:
    """Adds the joints of every skeleton that has a node."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._cache = UsdSkel.Cache()
        self._skins: dict[tuple[Skeleton, bytes, bytes], int] = {}
        self.by_path: dict[Any, Skeleton] = {}
        for path in stage.nodes:
            prim = stage.usd.GetPrimAtPath(path)
            if prim.IsA(UsdSkel.Root):
                self._cache.Populate(UsdSkel.Root(prim), Usd.TraverseInstanceProxies())
            elif prim.IsA(UsdSkel.Skeleton):
                self._skeleton(prim)

    def deformation(self, prim: Usd.Prim, point_count: int) -> Deformation | None:
        query = self._cache.GetSkinningQuery(prim)
        where, report = str(prim.GetPath()), self._stage.report
        if not query:
            if prim.HasAttribute("primvars:skel:jointWeights"):
                message = "it has joint weights, but no sound SkelBindingAPI binding under a SkelRoot"
                report.add("skin-dropped", where, message)
            return None
        bound = UsdSkel.BindingAPI(prim).GetInheritedSkeleton()
        skeleton = self._skeleton(bound.GetPrim()) if bound else None
        deformation = Deformation()
        if query.HasBlendShapes():
            self._read_shapes(prim, point_count, deformation)
            if skeleton:
                skeleton.shaped[prim.GetPath()] = [channel.name for channel in deformation.channels]
        if query.HasJointInfluences():
            if skeleton and skeleton.joints:
                self._read_skin(query, skeleton, point_count, deformation)
            else:
                report.add("skin-dropped", where, "it has joint weights, but is bound to no skeleton with joints")
        return deformation

    def _skeleton(self, prim: Usd.Prim) -> Skeleton | None:
        stage, path = self._stage, prim.GetPath()
        if path in self.by_path or not stage.nodes.get(path):
            return self.by_path.get(path)
        schema = UsdSkel.Skeleton(prim)
        joints = [str(joint) for joint in schema.GetJointsAttr().Get() or ()]
        topology = UsdSkel.Topology(joints)
        sound, reason = topology.Validate()
        if not sound:
            stage.report.add("skin-dropped", str(path), f"the skeleton's joints are out of order: {reason}")
            return None
        parents = np.array(topology.GetParentIndices(), int)
        binds, rest = _matrices(schema.GetBindTransformsAttr()), _matrices(schema.GetRestTransformsAttr())
        if len(binds) == len(joints) and np.isfinite(binds).all():
            inverse_binds = transforms.invert(binds)
        else:  # not finite, for the builder to take from the rest pose and report
            binds, inverse_binds = np.tile(np.eye(4), (len(joints), 1, 1)), np.full((len(joints), 4, 4), np.nan)
        if len(rest) != len(joints):
            rest = binds @ np.where((parents < 0)[:, None, None], np.eye(4), transforms.invert(binds)[parents])
        if len(stage.nodes[path]) > 1:
            stage.report.add("skin-dropped", str(path), "a point instancer repeats this skeleton; only one is posed")
        nodes: list[int] = []
        for joint, parent, matrix in zip(joints, parents, rest, strict=True):
            above = stage.nodes[path][0] if parent < 0 else nodes[parent]
            nodes.append(stage.builder.add_node(joint.rpartition("/")[2], above, matrix=matrix))
        source = UsdSkel.BindingAPI(prim).GetInheritedAnimationSource()
        animation = self._cache.GetAnimQuery(source) if source else None
        self.by_path[path] = Skeleton(prim, joints, nodes, rest, inverse_binds, animation)
        return self.by_path[path]

    def _read_skin(self, query: Any, skeleton: Skeleton, point_count: int, deformation: Deformation) -> None:
        stage, where = self._stage, str(query.GetPrim().GetPath())
        influences = query.ComputeVaryingJointInfluences(point_count, stage.time)  # spreads a rigid binding too
        if not influences or not point_count:
            stage.report.add("skin-dropped", where, f"its joint weights do not fit its {point_count} points")
            return
        deformation.dual_quaternion = query.GetSkinningMethod() == "dualQuaternion"
        # A mesh may number the joints in an order of its own.
        order = query.GetJointOrder()
        position = {joint: index for index, joint in enumerate(skeleton.joints)}
        chosen = np.array([position.get(joint, -1) for joint in order or skeleton.joints])
        if (chosen < 0).any():
            stage.report.add("weights-invalid", where, f"{(chosen < 0).sum()} of its joints are not in the skeleton")
        geom_bind = np.array(query.GetGeomBindTransform(stage.time))
        key = (skeleton, chosen.tobytes(), geom_bind.tobytes())
        if key not in self._skins:
            # The last row serves the joints that the skeleton lacks: their points stay in the skeleton's space.
            nodes = np.array([*skeleton.nodes, stage.nodes[skeleton.prim.GetPath()][0]])[chosen]
            inverse_binds = geom_bind @ np.concatenate([skeleton.inverse_binds, np.eye(4)[None]])[chosen]
            self._skins[key] = stage.builder.add_skin(skeleton.prim.GetName(), nodes, inverse_binds)
        deformation.skin = self._skins[key]
        deformation.joints, deformation.weights = (np.array(part).reshape(point_count, -1) for part in influences)

    def _read_shapes(self, prim: Usd.Prim, point_count: int, deformation: Deformation) -> None:
        binding, report = UsdSkel.BindingAPI(prim), self._stage.report
        names, paths = binding.GetBlendShapesAttr().Get() or (), binding.GetBlendShapeTargetsRel().GetTargets()
        if len(names) != len(paths):
            report.add("morph-dropped", str(prim.GetPath()), f"it names {len(names)} blend shapes for {len(paths)}")
            return
        for name, path in zip(names, paths, strict=True):
            target = self._stage.usd.GetPrimAtPath(path)
            if not (target and target.IsA(UsdSkel.BlendShape)):
                report.add("morph-dropped", str(path), "there is no such blend shape")
                continue
            shape = UsdSkel.BlendShape(target)
            listed = shape.GetPointIndicesAttr().Get()
            points = np.array(listed, np.intp) if listed else np.arange(point_count)
            stops = {each.GetWeight(): (each.GetOffsets(), each.GetNormalOffsets()) for each in shape.GetInbetweens()}
            if 0 in stops or 1 in stops:
                report.add("in-betweens-repaired", str(path), "an in-between at a weight of 0 or 1 is left out")
                stops.pop(0, None)
            stops[1.0] = (shape.GetOffsetsAttr().Get(), shape.GetNormalOffsetsAttr().Get())
            fits = all(len(offsets or ()) in (0, len(points)) for offsets, _ in stops.values())
            if not fits or ((points < 0) | (points >= point_count)).any():
                report.add("morph-dropped", str(path), f"its offsets do not fit the mesh's {point_count} points")
                continue
            deformation.channels.append(MorphChannel(str(name), stops=tuple(sorted(stops))))
            deformation.morphs += [_target(points, *stops[stop]) for stop in sorted(stops)]


def _target(points: Ints, offsets: Any, normals: Any) -> MorphTarget:
    positions = np.array(offsets) if offsets else np.zeros((len(points), 3), np.float32)
    turned = np.array(normals) if normals and len(normals) == len(points) else None
    return MorphTarget(positions, turned, vertices=points)


def _matrices(attribute: Usd.Attribute) -> Floats:
    return np.array(attribute.Get() or (), np.float64).reshape(-1, 4, 4)
