"""An instance of a geometry or a controller, as a mesh with its materials bound."""

from functools import cache
from xml.etree.ElementTree import Element

from viewer.formats.collada.controllers import Morph, Shape, read_shape
from viewer.formats.collada.document import Document, child, damaged, name, text
from viewer.formats.collada.materials import Materials
from viewer.formats.collada.primitives import KINDS, Faces, Stream, read_faces
from viewer.formats.contract import Request
from viewer.maths import Floats
from viewer.maths.surfaces import unit, v_from_top
from viewer.model import Geometry, ModelError, MorphChannel, MorphTarget, Primitive


class Meshes:
    """Instances share their vertices, and their mesh too if they bind the same materials."""

    def __init__(self, document: Document, request: Request) -> None:
        self._document = document
        self._builder, self._report = request.builder, request.builder.report
        self._materials = Materials(document, request)
        self._meshes: dict[tuple[Element, tuple[int | None, ...]], int] = {}
        self._shape = cache(lambda element: read_shape(document, element, self._report))
        self._faces = cache(self._read_faces)
        self._geometry = cache(self._read_geometry)

    def add(self, instance: Element) -> tuple[int | None, Shape]:
        element = self._document.follow(instance, "url", instance.tag.removeprefix("instance_"))
        shape = self._shape(element)
        parts = self._faces(shape.geometry)
        if not parts:
            return None, shape
        bound = {use.get("symbol"): use for use in instance.iter("instance_material")}
        two_sided = text(shape.geometry, "extra//double_sided") in ("1", "true")
        materials = tuple(
            self._materials.bind(
                faces.symbol, bound.get(faces.symbol), tuple(uv.set for uv in faces.of("TEXCOORD")), two_sided
            )
            for faces in parts
        )
        if (element, materials) not in self._meshes:
            primitives = [
                Primitive(self._geometry(shape, faces), faces.indices, material, faces.mode)
                for faces, material in zip(parts, materials, strict=True)
            ]
            targets = zip(shape.morph.targets, shape.morph.weights.tolist(), strict=True) if shape.morph else ()
            channels = [MorphChannel(name(target), weight) for target, weight in targets]
            self._meshes[element, materials] = self._builder.add_mesh(name(shape.geometry), primitives, channels)
        return self._meshes[element, materials], shape

    def _read_faces(self, geometry: Element) -> list[Faces]:
        mesh = geometry.find("mesh")
        if mesh is None:
            self._report.add("part-dropped", name(geometry), "splines, B-reps and hulls are not drawn; export a mesh")
            return []
        parts = []
        for element in mesh:
            try:
                if element.tag in KINDS and (
                    faces := read_faces(self._document, element, name(geometry), self._report)
                ):
                    parts.append(faces)
            except ModelError as error:
                self._report.add("part-dropped", name(geometry), str(error))
        return parts

    def _read_geometry(self, shape: Shape, faces: Faces) -> Geometry:
        normals, uvs, colors = ([*map(self._values, faces.of(kind))] for kind in ("NORMAL", "TEXCOORD", "COLOR"))
        if len(uvs) > 2:
            self._report.add("uv-set-ignored", name(shape.geometry), f"two of its {len(uvs)} UV sets are drawn")
        if len(colors) > 1:
            self._report.add("color-set-ignored", name(shape.geometry), "only the first colour set is drawn")
        points, binding = faces.streams[0], shape.binding
        if binding and points.picks.max() >= len(binding.joints):
            raise damaged(shape.geometry, f"its skin has weights for only {len(binding.joints):,} vertices")
        return Geometry(
            self._values(points)[:, :3],
            normals[0][:, :3] if normals else None,
            uvs=[v_from_top(uv) for uv in uvs],
            colors=colors[0][:, :4] if colors else None,
            further_colors=[tint[:, :4] for tint in colors[1:]],
            joints=binding.joints[points.picks] if binding else None,
            weights=binding.weights[points.picks] if binding else None,
            morphs=[self._target(shape.morph, target, shape.geometry, faces) for target in shape.morph.targets]
            if shape.morph
            else (),
        )

    def _values(self, stream: Stream) -> Floats:
        return self._document.rows(stream.source)[stream.picks]

    def _target(self, morph: Morph, target: Element, base: Element, faces: Faces) -> MorphTarget:
        points = faces.streams[0]
        try:
            moved = self._document.rows(self._document.source(child(target, "mesh/vertices"), "POSITION"), 3)
            if len(moved) != len(self._document.rows(points.source)):
                raise damaged(target, f"its {len(moved):,} vertices are not as many as those of {name(base)}")
        except ModelError as error:
            self._report.add("morph-dropped", name(target), str(error))
            return MorphTarget()
        if morph.relative:
            return MorphTarget(moved[points.picks, :3])
        return MorphTarget(moved[points.picks, :3] - self._values(points)[:, :3], self._turned(target, base, faces))

    def _turned(self, target: Element, base: Element, faces: Faces) -> "Floats | None":
        """Offsets of the normals, if the target has its own on the same faces."""
        twins, position = self._faces(target), self._faces(base).index(faces)
        if position >= len(twins):
            return None
        twin = twins[position]
        if not (faces.of("NORMAL") and twin.of("NORMAL") and len(twin.indices) == len(faces.indices)):
            return None
        before = unit(self._values(faces.of("NORMAL")[0])[:, :3])
        after = before.copy()
        after[faces.indices] = unit(self._values(twin.of("NORMAL")[0])[twin.indices, :3])
        return after - before
