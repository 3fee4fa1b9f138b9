"""A visual scene's nodes, with what they instance."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from xml.etree.ElementTree import Element

from viewer.formats.collada.controllers import Binding
from viewer.formats.collada.document import Document, damaged, name
from viewer.formats.collada.meshes import Meshes
from viewer.formats.collada.optics import read_lens, read_light
from viewer.formats.collada.stacks import product, read_stack
from viewer.formats.contract import Request
from viewer.model import IDENTITY_JOINT, ModelError, limits

_SHAPES = ("instance_geometry", "instance_controller")


@dataclass
class _Placed:
    """A node of the model. An instanced <node> gives several, and so does one with several meshes."""

    element: Element
    parent: int | None
    instance: Element | None  # of its geometry or controller


class Scene:
    def __init__(self, document: Document, request: Request) -> None:
        self._document = document
        self._builder, self._report = request.builder, request.builder.report
        self._meshes = Meshes(document, request)
        self._placed: list[_Placed] = []
        self._named: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._children = cache(self._find_children)
        self._matrix = cache(lambda node: product(read_stack(node))[0])
        self.nodes_of: dict[Element, list[int]] = defaultdict(list)  # by <node>, or by a morph's <source> of weights

    def add(self, scene: Element | None) -> None:
        """With no scene, each geometry of the library gets a node."""
        if scene is None:
            scene = Element("visual_scene")
            for geometry in self._document.all("geometry"):
                scene.append(node := Element("node", name=name(geometry)))
                node.append(Element("instance_geometry", url=geometry.get("id", "")))
        self._check_size(scene)
        for node in self._children(scene):
            self._place(node, None)
        for index, placed in enumerate(self._placed):
            self._add_node(index, placed)

    def _find_children(self, node: Element) -> list[Element]:
        children = []
        for element in node:
            try:
                if element.tag == "node":
                    children.append(element)
                elif element.tag == "instance_node":
                    children.append(self._document.follow(element, "url", "node"))
            except ModelError as error:
                self._report.add("part-dropped", name(node), str(error))
        return children

    def _check_size(self, scene: Element) -> None:
        """Count the nodes that it unfolds to, so that instances of instances are refused before any is made."""
        sizes: dict[Element, int] = {}
        path = {scene: iter(self._children(scene))}  # with the children that each has left
        while path:
            node = next(reversed(path))
            below = next((child for child in path[node] if child not in sizes), None)
            if below is None:
                path.popitem()
                own = max(sum(element.tag in _SHAPES for element in node), 1)
                sizes[node] = own + sum(sizes[child] for child in self._children(node))
                limits.check("nodes", sizes[node], name(node))
            elif below in path:
                raise damaged(below, "it contains itself")
            else:
                limits.check("nesting", len(path), name(below))
                path[below] = iter(self._children(below))

    def _place(self, root: Element, parent: int | None) -> None:
        waiting = [(root, parent)]
        while waiting:
            node, parent = waiting.pop()
            instances = [element for element in node if element.tag in _SHAPES]
            index = self._append(_Placed(node, parent, instances[0] if instances else None))
            self.nodes_of[node].append(index)
            for attribute in ("sid", "id", "name"):
                self._named[attribute, node.get(attribute, "")].append(index)
            for instance in instances[1:]:
                self._append(_Placed(Element("node", name=instance.get("url", "").lstrip("#")), index, instance))
            waiting += [(below, index) for below in reversed(self._children(node))]

    def _append(self, placed: _Placed) -> int:
        self._placed.append(placed)
        return len(self._placed) - 1

    def _add_node(self, index: int, placed: _Placed) -> None:
        node = placed.element
        mesh, skin = (None, None) if placed.instance is None else self._shape(index, placed.instance)
        self._builder.add_node(
            name(node),
            placed.parent,
            matrix=self._matrix(node),
            mesh=mesh,
            skin=skin,
            camera=self._camera(node),
            light=self._light(node),
        )

    def _shape(self, index: int, instance: Element) -> tuple[int | None, int | None]:
        try:
            mesh, shape = self._meshes.add(instance)
        except ModelError as error:
            self._report.add("part-dropped", name(self._placed[index].element), str(error))
            return None, None
        if shape.morph:
            self.nodes_of[shape.morph.weight_source].append(index)
        return mesh, self._skin(shape.binding, instance) if shape.binding and mesh is not None else None

    def _skin(self, binding: Binding, instance: Element) -> int:
        urls = [(skeleton.text or "").strip().removeprefix("#") for skeleton in instance.findall("skeleton")]
        roots = {index for url in urls for index in self._named.get(("id", url), ())}
        within: dict[int | None, bool] = {None: False, **dict.fromkeys(roots, True)}
        joints = [self._joint(joint, within, binding.name) for joint in binding.joint_names]
        if (binding.joints == len(joints)).any():
            joints.append(IDENTITY_JOINT)
        return self._builder.add_skin(binding.name, joints, binding.inverse_binds[: len(joints)])

    def _joint(self, joint: str, within: dict[int | None, bool], skin: str) -> int:
        """Two skeletons may use the same names, so one under the instance's own roots comes first."""
        matches = [index for attribute in ("sid", "id", "name") for index in self._named.get((attribute, joint), ())]
        if not matches:
            self._report.add("weights-invalid", skin, f"the joint {joint!r} is not in the scene, so it stays still")
            return IDENTITY_JOINT
        return next((index for index in matches if self._is_within(index, within)), matches[0])

    def _is_within(self, index: int | None, known: dict[int | None, bool]) -> bool:
        """The answer of the nearest ancestor that is `known`. Those on the way are added, so a chain is walked once."""
        passed = []
        while index is not None and index not in known:
            passed.append(index)
            index = self._placed[index].parent
        known.update(dict.fromkeys(passed, known[index]))
        return known[index]

    def _camera(self, node: Element) -> int | None:
        try:
            for instance in node.iterfind("instance_camera"):
                return self._builder.add_camera(read_lens(self._document.follow(instance, "url", "camera")))
        except ModelError as error:
            self._report.add("camera-dropped", name(node), str(error))
        return None

    def _light(self, node: Element) -> int | None:
        try:
            for instance in node.iterfind("instance_light"):
                if light := read_light(self._document.follow(instance, "url", "light")):
                    return self._builder.add_light(light)
                self._report.add("ambient-light-ignored", name(node), "the environment stands in for ambient light")
        except ModelError as error:
            self._report.add("light-dropped", name(node), str(error))
        return None
