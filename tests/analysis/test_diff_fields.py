"""Every field of the model is compared or ignored, as the manual's table says."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest

import viewer
from tests.support.rigs import turn
from viewer import model as m
from viewer.model.carried import ROOT, Attachment, Carried
from viewer.model.dyes import Dye, DyedImage
from viewer.model.material_parameters import PARAMETERS
from viewer.model.materials import Slot

MANUAL = (Path(__file__).parents[2] / "docs" / "diff.md").read_text("utf-8")
ROWS = re.findall(r"^\| `(\w+)` \|(.*)\|(.*)\|$", MANUAL.partition("## Every field")[2], re.MULTILINE)
COMPARED, IGNORED = ({f"{row[0]}.{name}" for row in ROWS for name in re.findall(r"\w+", row[n])} for n in (1, 2))

# Fields that only hold other records, or that the builder fills from the same argument as another.
CHANGED_WITH = {
    "RenderModel.space": "Space.up",
    "RenderModel.nodes": "Node.name",
    "RenderModel.rest": "RestPose.scales",
    "RenderModel.meshes": "Node.mesh",
    "RenderModel.skins": "Skin.joints",
    "RenderModel.materials": "Material.ior",
    "RenderModel.variants": "Variant.name",
    "RenderModel.levels": "DetailLevel.distance",
    "RenderModel.cameras": "Lens.fov",
    "RenderModel.lights": "Light.color",
    "RenderModel.emitters": "Emitter.rate",
    "RenderModel.clips": "Clip.name",
    "RenderModel.placements": "Placement.copies",
    "RenderModel.vertices": "Vertices.positions",
    "RenderModel.blocks": "Part.block",
    "RenderModel.carried": "Carried.attachments",
    "Placement.node": "Node.mesh",
    "Placement.mesh": "Node.mesh",
    "Placement.skin": "Node.skin",
    "Mesh.parts": "Part.count",
    "Mesh.blocks": "Part.block",
    "Mesh.channels": "MorphChannel.name",
    "VertexBlock.morphs": "MorphTarget.positions",
    "Texture.image": "Image.pixels",
    "Clip.events": "Event.name",
    "Clip.tracks": "Track.values",
}

type_hints = cache(get_type_hints)


class Sample:
    """A random model in which every field has an effect. Two of one seed differ in the field `edited` alone."""

    def __init__(self, seed, edited=None):
        self.random, self.editing = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])
        self.edited, self.editable = edited, set()
        space = m.Space(
            self.pick("Space.up", "+y", "-y"),
            self.pick("Space.front", "+z", "+x"),
            self.pick("Space.left_handed", False, True),
            self.pick("Space.metres_per_unit", 1.0, 0.01),
        )
        self.builder = builder = m.ModelBuilder(self.pick("RenderModel.name", "one", "two"), space=space)
        builder.format = self.pick("RenderModel.format", "glTF", "FBX")
        builder.default_clip = self.pick("RenderModel.preferred_clip", 0, 1)
        licence = Attachment(ROOT, ("asset", "copyright"), self.pick("Carried.attachments", "CC0", "CC BY"))
        builder.carried = Carried((licence,))
        self.add_materials()
        self.add_nodes()
        self.add_attachments()
        self.add_clips()
        self.model = builder.build()

    def pick(self, field, usual, other):
        self.editable.add(field)
        return other if field == self.edited else usual

    def numbers(self, field, *shape):
        """Between 0.2 and 0.5. An edit raises one of them by 0.1 to 0.4."""
        values = self.random.uniform(0.2, 0.5, shape)
        if self.pick(field, False, True):
            values.flat[self.editing.integers(values.size)] += self.editing.uniform(0.1, 0.4)
        return values

    def record(self, kind, /, **given):
        """Fields that are not given are random, and any but a nested record may be edited."""
        values = {}
        for name, hint in type_hints(kind).items():
            field, value = f"{kind.__name__}.{name}", given.get(name, getattr(kind, name, None))
            first = value[0] if isinstance(value, tuple) else value
            if isinstance(first, float) and name not in given:
                least = max(PARAMETERS[name].range[0], 0) if kind is m.Material else 0
                drawn = (least + self.numbers(field, *np.shape(value))).tolist()
                value = tuple(drawn) if isinstance(drawn, list) else drawn
            elif get_origin(hint) is Literal:
                value = self.pick(field, value, str(self.editing.choice([o for o in get_args(hint) if o != value])))
            elif isinstance(value, bool):
                value = self.pick(field, value, not value)
            elif isinstance(value, int | float | str):
                value = self.pick(field, value, value + type(value)(1))
            values[name] = value
        return kind(**values)

    def texture(self):
        pixels = self.random.integers(0, 255, (2, 2, 4), np.uint8)
        pixels[0, 1] += np.uint8(self.pick("Image.pixels", 0, 1))
        origin = self.pick("Image.origin", "here", "there")
        image = m.Image(self.pick("Image.name", "a", "b"), self.pick("Image.missing", pixels, None), origin=origin)
        return self.record(m.Texture, image=image, wrap=("repeat", self.pick("Texture.wrap", "repeat", "clamp")))

    def add_materials(self):
        ramps = self.random.integers(0, 255, (3, 256, 4), np.uint8)
        ramps[2] += np.uint8(self.pick("Dye.ramps", 0, 1))
        dye = Dye(self.pick("Dye.name", "skin", "hair"), ramps, self.pick("Dye.default", 0, 1))
        dyed = DyedImage("dyed", lambda: np.zeros((1, 1, 2), np.uint8), [dye])
        dyed = self.pick("Image.dyes", dyed, m.Image("baked", dyed.pixels()))
        # Materials share their textures, which are most of what there is to build and compare.
        textured = {slot: self.texture() for slot in get_args(Slot)}
        for mode, toon in (("mask", False), ("blend", False), ("blend", True)):
            slots = get_args(Slot)[self.pick("Material.textures", 0, 1) :]
            textures = {slot: textured[slot] for slot in slots} | {"specular_color": m.Texture(dyed)}
            given = {"name": "toon", "toon": True, "outline_mode": "world"} if toon else {"name": mode}
            self.builder.add_material(self.record(m.Material, alpha_mode=mode, textures=textures, **given))
        self.builder.add_variant(self.pick("Variant.name", "winter", "summer"))
        self.builder.add_level(m.DetailLevel("near"))
        self.builder.add_level(self.record(m.DetailLevel, name="far"))

    def body(self):
        def units(field):
            vectors = self.numbers(field, 6, 3)
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

        target = m.MorphTarget(
            self.numbers("MorphTarget.positions", 2, 3),
            self.numbers("MorphTarget.normals", 2, 3),
            self.numbers("MorphTarget.uvs", 2, 2),
            [0, self.pick("MorphTarget.vertices", 1, 2)],
            self.numbers("MorphTarget.tangents", 2, 3),
        )
        colors = self.numbers("Vertices.colors", 6, 4)
        geometry = m.Geometry(
            self.numbers("Vertices.positions", 6, 3),
            units("Vertices.normals"),
            np.column_stack([units("Vertices.tangents"), np.ones(6)]),
            [self.numbers("Vertices.uv0", 6, 2), self.numbers("Vertices.uv1", 6, 2)],
            self.pick("VertexBlock.streams", colors, None),
            [[0, self.pick("Vertices.joints", 1, 2)]] + [[0, 1]] * 5,
            self.numbers("Vertices.weights", 6, 2),
            dq_weights=self.numbers("Vertices.dq_weights", 6),
            morphs=[target, m.MorphTarget(np.ones((6, 3)))],
        )
        first = m.Primitive(
            self.pick("Part.block", geometry, replace(geometry, positions=geometry.positions + 1)),
            self.pick("RenderModel.indices", [0, 1, 2, 1, 2, 3, 0, 2, 4], [0, 1, 3, 1, 2, 3, 0, 2, 4]),
            self.pick("Part.material", 0, 1),
            variants={0: self.pick("Part.variants", 1, 0)},
            draw_range=(self.pick("Part.first", 0, 3), self.pick("Part.count", 6, 9)),
        )
        second = m.Primitive(geometry, [3, 4, 5], 1, self.pick("Part.mode", "triangles", "points"))
        third = m.Primitive(geometry, [1, 3, 5], 2)
        smile = m.MorphChannel(
            self.pick("MorphChannel.name", "smile", "grin"),
            self.pick("MorphChannel.weight", 0.0, 0.5),
            self.pick("MorphChannel.frame", False, True),
            self.pick("MorphChannel.stops", (1.0,), (0.5,)),
        )
        name = self.pick("Mesh.name", "body", "torso")
        return self.builder.add_mesh(name, [first, second, third], [smile, m.MorphChannel("grow")])

    def add_nodes(self):
        builder, pick = self.builder, self.pick
        builder.add_node("hips", scale=(1.5, 1.5, 1.5), source_index=pick("Node.source_index", 0, 9))
        builder.add_node(
            pick("Node.name", "spine", "back"),
            0,
            translation=self.numbers("RestPose.translations", 3),
            rotation=turn((0, 0, 1), 100 * self.numbers("RestPose.rotations")),
            scale=self.numbers("RestPose.scales", 3),
            inherits_scale=pick("RenderModel.inheritance", "full", "compensated"),
            authoring=pick("Node.authoring", None, m.Authoring("zyx")),
        )
        builder.add_node("head", pick("Node.parent", 1, 0), translation=(0, 1, 0))
        binds = np.tile(np.eye(4), (3, 1, 1))
        binds[:2, :, :3] += self.numbers("Skin.inverse_binds", 2, 4, 3) / 2
        joints = pick("Skin.joints", [0, 1, 2], [0, 2, 1])
        skin = builder.add_skin(pick("Skin.name", "a", "b"), joints, binds, root=pick("Skin.root", 0, 1))
        weights = pick("RestPose.weights", None, [0, 0.5])
        builder.add_node("body", mesh=self.body(), skin=pick("Node.skin", skin, None), weights=weights)

        sway = self.record(m.Sway, constraints=255 * self.numbers("Sway.constraints", 3))
        cloth = m.Geometry(np.eye(3), sway=pick("VertexBlock.sway", sway, None))
        flag = builder.add_mesh("flag", [m.Primitive(cloth, material=0)])
        shown = {"only_in": pick("Node.only_in", None, [0]), "level": pick("Node.level", 0, 1)}
        builder.add_node("flag", mesh=pick("Node.mesh", flag, None), visible=pick("RestPose.visible", 1, 0), **shown)
        stone = builder.add_mesh("stone", [m.Primitive(m.Geometry(np.eye(3)), material=0)])
        copies = np.tile(np.eye(4), (3, 1, 1))
        copies[:, 3, :3] = self.numbers("Placement.copies", 3, 3)
        builder.add_node("stones", mesh=stone, copies=copies)
        builder.add_node("caster", mesh=stone, visible=False, role=pick("Node.role", "shadow", "walkmesh"))

    def add_attachments(self):
        builder = self.builder
        for number, release in enumerate(("explosion", "single")):
            lens = self.record(m.Lens, orthographic=bool(number))
            light = self.record(m.Light, kind="spot")
            modes = {"release": release, "homing": True, "has_mid": True, "facing": "velocity"}
            looks = {"grid": (1, self.pick("Emitter.grid", 1, 2))}
            looks["texture"] = self.pick("Emitter.texture", self.texture(), None)
            builder.add_node(
                f"rig {number}",
                camera=self.pick("Node.camera", builder.add_camera(lens), None),
                light=self.pick("Node.light", builder.add_light(light), None),
                emitter=self.pick("Node.emitter", builder.add_emitter(self.record(m.Emitter, **modes, **looks)), None),
            )

    def add_clips(self):
        pick = self.pick
        moving = m.Track(
            pick("Track.item", 1, 2),
            pick("Track.name", "translation", "scale"),
            [0, pick("Track.times", 0.5, 0.6), 1],
            self.numbers("Track.values", 3, 3),
            pick("Track.interpolation", "linear", "step"),
            authored_times=pick("Track.authored_times", None, [0, 1]),
        )
        tracks = [
            moving,
            m.Track(3, "weights", [0, 1], [[0], [1]], first_channel=pick("Track.first_channel", 0, 1)),
            m.Track(
                0, pick("Track.owner", "fov", "core"), [0, 1], [[1], [2]], owner=pick("Track.owner", "camera", "light")
            ),
        ]
        self.builder.add_clip(
            pick("Clip.name", "walk", "stroll"),
            tracks,
            duration=pick("Clip.duration", 1, 2),
            fps=pick("Clip.fps", 30, 24),
            first_frame=pick("Clip.first_frame", 0, 1),
            events=[m.Event(pick("Event.time", 0.5, 0.6), pick("Event.name", "step", "hit"))],
            lender=pick("Clip.lender", "", "other"),
            captions=[m.Caption(0, pick("Clip.captions", "one", "two"))],
        )
        self.builder.add_clip("nod", [m.Track(2, "translation", [0, 3], np.eye(3)[:2])])


def fields_within(value, seen):
    """Those of each record that compared fields lead to."""
    if id(value) in seen:
        return
    seen[id(value)] = value
    if isinstance(value, Mapping):
        value = list(value.values())
    if type(value) in (list, tuple, m.Collection):
        for item in value:
            yield from fields_within(item, seen)
    elif type(value).__module__.startswith("viewer.model") and not isinstance(value, Attachment):
        kind = "Image" if isinstance(value, m.Image) else type(value).__name__
        if is_dataclass(value) or isinstance(value, tuple):
            names = getattr(value, "_fields", None) or [field.name for field in fields(value)]
        else:  # a class that keeps its fields private, behind properties and methods
            names = [name.lstrip("_") for name in vars(value) if hasattr(value, name.lstrip("_"))]
        for name in names:
            yield f"{kind}.{name}"
            if f"{kind}.{name}" in COMPARED:
                yield from fields_within(getattr(value, name), seen)


EDITABLE = Sample(0).editable


def test_the_manual_lists_every_field_once():
    assert set(fields_within(Sample(0).model, {})) == COMPARED | IGNORED
    assert not COMPARED & IGNORED


def test_every_compared_field_is_edited_below():
    assert {CHANGED_WITH.get(field, field) for field in COMPARED} <= EDITABLE


@pytest.mark.parametrize("seed", [0, 1])
def test_a_change_to_one_field_shows_unless_the_field_is_ignored(seed):
    """The two seeds take the fields in turn."""
    model, edited = Sample(seed).model, sorted(EDITABLE)[seed::2]
    assert viewer.diff(model, Sample(seed).model).changes == ()
    found = {field: viewer.diff(model, Sample(seed, field).model).changes for field in edited}
    assert {field for field, changes in found.items() if not changes} == IGNORED.intersection(edited)
    assert all(f"`{change.kind}`" in MANUAL for changes in found.values() for change in changes)
