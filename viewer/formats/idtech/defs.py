"""Opening a `model` or `entityDef` declaration: its meshes, skin, anims, head and detail stages."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from viewer.formats.contract import Found, Request
from viewer.formats.frames import QUAKE_SPACE
from viewer.formats.idtech import md5, props
from viewer.formats.idtech.declarations import Declaration, Declarations, canonical, parse_declarations
from viewer.formats.idtech.entities import Anim, LodStage, ModelDef, Vector, lod_stages, model_def, spawnargs_of, vector
from viewer.formats.idtech.materials import MaterialLibrary
from viewer.formats.idtech.md3.parser import parse as parse_md3
from viewer.formats.idtech.md5_clips import Animation, Rig, add_clip
from viewer.formats.idtech.md5_text import MeshFile, parse_mesh
from viewer.maths import quaternions
from viewer.model import ModelError, Primitive, Report
from viewer.model.errors import NotAModel, unknown_name
from viewer.model.scene_graph import DetailLevel
from viewer.resources.locations import Location, Resource, fold
from viewer.resources.resolver import Resolver
from viewer.resources.text import decode_text

_TYPES = ("entitydef", "model")  # of two declarations with one name, the entity is meant


def load(request: Request) -> None:
    declarations = Declarations(request)
    shown = _showable(request, declarations)
    if not shown:
        raise NotAModel("it declares no model, nor an entity that has one; to inherit from it, use --search")
    position = request.chosen(list(shown), "definition")
    if position is None:
        at_hand = (at for at, found in enumerate(shown.values()) if _is_at_hand(request, declarations, found))
        position = next(at_hand, 0)
    declaration = list(shown.values())[position]
    request.builder.name = request.builder.entry = declaration.name
    request.builder.space = QUAKE_SPACE
    _Assembly(request, declarations).add(declaration)


def entries(request: Request) -> list[str]:
    return list(_showable(request, Declarations(request)))


def find_named(name: Path, search_paths: Sequence[Path], places: Sequence[Location]) -> Found | None:
    """The file that declares `name` in any letter case, and its spelling there. Damaged files are passed over."""
    if name.suffix:
        return None
    for resource in Resolver(places, Report()).files("def", ".def"):
        with suppress(ModelError):
            for known in _declared_names(resource):
                if fold(known) == fold(name.as_posix()):
                    return Found(resource, known)
    return None


def _declared_names(resource: Resource) -> list[str]:
    """The models and entities of one file that may have something to show, told without reading any other."""
    return [
        found.name
        for found in _declared(resource, resource.read())
        if found.type == "model" or {"model", "inherit"} & {key.lower() for key in found.words[::2]}
    ]


def _declared(resource: Resource, data: bytes) -> Iterator[Declaration]:
    return (found for found in parse_declarations(decode_text(data), resource.where, _TYPES[0]) if found.type in _TYPES)


def _showable(request: Request, declarations: Declarations) -> dict[str, Declaration]:
    shown: dict[str, Declaration] = {}
    for found in _declared(request.resource, request.data):
        try:
            has_model = bool(_spawnargs(found, declarations, Report()).get("model"))
        except ModelError:
            has_model = True  # opening it says what is wrong
        if has_model and (found.name not in shown or found.type == _TYPES[0] != shown[found.name].type):
            shown[found.name] = found
    return shown


def _spawnargs(declaration: Declaration, declarations: Declarations, report: Report) -> dict[str, str]:
    is_model = declaration.type == "model"
    return {"model": declaration.name} if is_model else spawnargs_of(declaration, declarations, report)


def _model(name: str, declarations: Declarations, report: Report) -> ModelDef:
    """A `model` spawnarg names a declaration or a file."""
    declared = declarations.find("model", name)
    return model_def(declared, declarations, report) if declared else ModelDef(name, mesh=name)


def _is_at_hand(request: Request, declarations: Declarations, declaration: Declaration) -> bool:
    try:
        name = _spawnargs(declaration, declarations, Report())["model"]
        return request.resolver.asset(_model(name, declarations, Report()).mesh, [""]) is not None
    except ModelError:
        return False


@dataclass
class _Figure:
    """A skeleton in the builder, and the anims that play on it."""

    file: MeshFile
    rig: Rig
    place: tuple[int, Vector]  # the node it stands under, and its offset from there
    top: int
    anims: dict[str, Anim] = field(default_factory=dict)
    mount: int | None = None  # the node that its head stands on


class _Assembly:
    def __init__(self, request: Request, declarations: Declarations) -> None:
        self._request, self._declarations = request, declarations
        self._builder, self._report = request.builder, request.builder.report
        self._library = MaterialLibrary(request, declarations)
        self._figures: list[_Figure] = []

    def add(self, declaration: Declaration) -> None:
        spawnargs = _spawnargs(declaration, self._declarations, self._report)
        root = self._builder.add_node(declaration.name)
        stages = lod_stages(spawnargs)
        for position, stage in enumerate(stages):
            needs_level = len(stages) > 1 or not stage.shadows
            level = (
                self._builder.add_level(DetailLevel(stage.name, stage.distance, stage.shadows)) if needs_level else None
            )
            if stage.number is None:
                continue
            try:
                figure = self._add_stage(stage, root, level)
            except ModelError as error:
                if not position:
                    raise
                self._report.add("level-replaced", stage.name, f"{error}; the first stage's model stands in")
                figure = self._add_stage(stages[0], root, level)
            if figure and spawnargs.get("def_head"):
                self._add_head(spawnargs, figure, level)
        self._add_clips(canonical(stages[0].model))

    def _add_stage(self, stage: LodStage, parent: int, level: int | None) -> _Figure | None:
        model = _model(stage.model, self._declarations, self._report)
        if not model.mesh:
            raise ModelError("it names no mesh; add one, or an `inherit`", where=f"model {model.name}")
        resource = self._request.resolver.asset(model.mesh, [""])
        if resource is None:
            sought = ", ".join(self._request.resolver.sought)
            message = f"{model.mesh!r} was not found in {sought}; name the game's folder with --search"
            raise ModelError(message, remedy="locate")
        x, y, z = (own + staged for own, staged in zip(model.offset, stage.offset, strict=True))
        try:
            return self._add_file(resource, model, stage.skin or model.skin or None, (parent, (x, y, z)), level)
        except ModelError as error:
            error.file = error.file or resource.where
            raise

    def _add_file(
        self, resource: Resource, model: ModelDef, skin: str | None, place: tuple[int, Vector], level: int | None
    ) -> _Figure | None:
        data = resource.read()
        if "md5version" in decode_text(data[:4096]).lower():
            file = parse_mesh(decode_text(data))
            figure = self._figure(file, model.name, place)
            figure.anims = {**figure.anims, **model.anims, **figure.anims}  # the nearest stage's come first, and win
            md5.add_meshes(self._builder, file, figure.rig, self._library, figure.top, skin, level)
            return figure
        top = self._builder.add_node(resource.name, place[0], translation=place[1])
        if data.startswith(b"IDP3"):
            self._add_md3(data, top, skin, level)
        else:
            props.add_prop(self._request, self._library, resource, data, top, skin, level)
        return None

    def _add_md3(self, data: bytes, parent: int, skin: str | None, level: int | None) -> None:
        """Its first frame, with this game's materials rather than Quake III's shaders."""
        for part in parse_md3(data).surfaces:
            surface = self._library.surface(part.shader, skin)
            primitive = Primitive(replace(part.geometry, morphs=()), part.triangles, surface.material)
            mesh = self._builder.add_mesh(part.name, [primitive])
            self._builder.add_node(part.name, parent, mesh=mesh, role=surface.role, visible=surface.drawn, level=level)

    def _figure(self, file: MeshFile, name: str, place: tuple[int, Vector]) -> _Figure:
        """Stages with the same joints in the same place share one skeleton."""
        for figure in self._figures:
            if figure.place == place and figure.rig.skeleton.matches(file.skeleton):
                return figure
        top = self._builder.add_node(name, place[0], translation=place[1])
        self._figures.append(_Figure(file, md5.add_bind_pose(self._builder, file, top), place, top))
        return self._figures[-1]

    def _add_head(self, spawnargs: dict[str, str], body: _Figure, level: int | None) -> None:
        name = spawnargs["def_head"]
        try:
            declared = self._declarations.find("entitydef", name)
            own = spawnargs_of(declared, self._declarations, self._report) if declared else {"model": name}
            x, y, z = np.add(vector(spawnargs.get("offsetheadmodel", "")), vector(spawnargs.get(name.lower(), "")))
            mount = self._mount(body, spawnargs.get("head_joint", ""))
            self._add_stage(LodStage(0, 0.0, own.get("model", name), own.get("skin", ""), (x, y, z)), mount, level)
        except ModelError as error:
            self._report.add("head-not-attached", name, str(error))

    def _mount(self, body: _Figure, joint_name: str) -> int:
        """A node on the joint with the body's own axes at rest: the game binds a head upright."""
        if body.mount is None:
            names = [name.lower() for name in body.rig.skeleton.names]
            if joint_name.lower() not in names:
                raise ModelError(unknown_name("joint", joint_name, body.rig.skeleton.names), where="head_joint")
            joint = names.index(joint_name.lower())
            upright = quaternions.normalize(quaternions.conjugate(body.file.rotations[joint]))
            body.mount = self._builder.add_node("def_head", body.rig.nodes[joint], rotation=upright)
        return body.mount

    def _add_clips(self, own_model: str) -> None:
        """Anims of one name play together, on the body and on the head."""
        for key in dict.fromkeys(key for figure in self._figures for key in figure.anims):
            having = [(figure.anims[key], figure.rig) for figure in self._figures if key in figure.anims]
            played = [(animation, rig) for anim, rig in having if (animation := self._animation(anim, rig))]
            if played:
                anim = having[0][0]
                lender = "" if canonical(anim.declared_by) == own_model else anim.declared_by
                add_clip(self._builder, anim.name, played, anim.events, lender)

    def _animation(self, anim: Anim, rig: Rig) -> Animation | None:
        resource = self._request.resolver.at(anim.file) or self._request.resolver.asset(anim.file, [""])
        if resource is None:
            self._request.resolver.miss("anim-missing", anim.file, anim.name)
            return None
        try:
            animation = Animation.at(resource)
            if not animation.header.skeleton.matches(rig.skeleton):
                raise ModelError(rig.skeleton.difference(animation.header.skeleton))
        except ModelError as error:
            self._report.add("clip-dropped", anim.name, f"{resource.name}: {error}")
            return None
        return animation
