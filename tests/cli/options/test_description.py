"""Options become a scene description, and a description becomes options again."""

import random
import shlex
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import pytest

from viewer.animation.retarget.bone_map import BoneMap
from viewer.cli import parse
from viewer.cli.options import scene
from viewer.cli.output.failures import CommandError
from viewer.editing.edits import FillWeights, RenameClip
from viewer.scene.command_line import arguments, command_line, quote_for_windows
from viewer.scene.description import (
    CameraDescription,
    LookDescription,
    Mix,
    ObjectDescription,
    Offset,
    OverlayDescription,
    SceneDescription,
    Source,
)

PIECES = ["arm", "-", "--clip", " ", "=", "'", '"', "$x", "%y%", ":", ",", "\\", "é", "剣", "\n", "#", "0", "&", "`"]


def parsed(words):
    args = parse("render", list(words))
    return scene.describe(args, lambda source, part: part.suffix == ".mdl"), args


def described(line):
    return parsed(["-o", "out.png", *shlex.split(line)])[0]


class Dice(random.Random):
    def name(self):
        return "".join(self.choices(PIECES, k=self.randint(1, 3))) + self.choice(["", "=", "x"])

    def names(self):
        return tuple(self.name() for _ in range(self.randint(1, 2)))

    def by_name(self, value):
        return {name: value() for name in self.names()}

    def number(self):
        return self.choice([-1.0, 1e-7, -2.5e20, self.uniform(-9, 9)])

    def numbers(self, count=3):
        return tuple(self.number() for _ in range(count))

    def flag(self):
        return self.random() < 0.5

    def some(self, **values):
        return {key: value for key, value in values.items() if self.random() < self.share}

    def path(self, suffix=".glb"):
        return Path(self.choice(["hero", "hero", "-a b", "=x", "it's=$5", "sub/hero"]) + suffix)

    def source(self):
        more = {"entry": self.name(), "parts": (self.path(".mdl"),), "clips_from": (Path(),), "own_translations": True}
        slots = {"head": self.name(), "neck": None}
        more["bone_map"] = BoneMap(slots, {self.name(): slots}, self.flag(), self.flag(), self.uniform(-90, 90))
        return Source(self.path(), **self.some(**more, encoding=self.choice(["gbk", "cp1251"])))

    def edits(self):
        return RenameClip(self.name(), self.name()), FillWeights()

    def set_up(self):
        blend = self.some(bones=self.names()) | {"weights": self.by_name(self.random)}
        channels = {"translation": self.numbers(), "rotation": self.numbers(4), "scale": self.numbers()}
        return self.some(
            up=self.choice(["+z", "-x"]),
            edits=self.edits(),
            visible=False,
            clip=self.name(),
            pose=self.choice(["rest", "bind"]),
            mix=Mix(**blend, **self.some(in_phase=False, layers=self.names())),
            in_place=True,
            bones=self.by_name(lambda: dict(self.sample(sorted(channels.items()), self.randint(1, 3)))),
            morphs=self.by_name(self.number),
            expressions=self.by_name(self.number),
            look_at=self.choice(["camera", self.numbers()]),
            meshes=self.by_name(self.flag),
            branches=self.by_name(self.flag),
            isolated=True,
            variant=self.name(),
            level=self.name(),
            dyes=self.by_name(lambda: self.randrange(176)),
            alpha_modes=self.by_name(lambda: self.choice(["opaque", "mask", "blend"])),
            influence_cap=self.randint(1, 4),
            skinning=self.choice(["linear", "dual-quaternion"]),
        )

    def scene(self):
        self.share = self.choice([0.03, 0.2, 0.7])
        made = SceneDescription()
        for number in range(self.randint(1, 5)):
            offset = self.some(offset=Offset(self.numbers(), self.numbers(), self.number()))
            parent = self.choice(made.objects).name if number else None
            places = [offset, offset | {"parent": parent, "bone": self.name()}, {"parent": parent, "worn": True}]
            places.append(offset | {"parent": parent})  # on its origin, as a workspace may say
            made = made.added(self.source(), **self.choice(places) if number else offset, **self.set_up())
            made = made.changed(made.objects[-1].name, **self.some(name=f"{self.name()}@{number}"))
        orbit = self.some(yaw=self.number(), pitch=-8.5, orthographic=True)
        orbit |= {"target": self.numbers(), "distance": 0.25} if self.flag() else {}
        mode = self.choice([{}, {"mode": "clay"}, {"mode": "weights", **self.some(weights=self.names())}])
        look = self.some(exposure=-1e-7, light_turn=self.number(), environment=Path(), scene_lights=False)
        look |= self.some(self_shadows=True, ambient_occlusion=True)
        switches = dict.fromkeys(
            ["shadow", "grid", "bones", "bone_names", "bone_axes", "root_path", "spring_bones"], True
        )
        overlays = self.some(**switches, mesh=False, trails=self.names(), onion=2, onion_step=3, ghost=self.source())
        return replace(
            made,
            **self.some(subject=self.choice(made.objects).name, time=self.random(), springs=False),
            camera=CameraDescription(**self.some(through=self.name()) or orbit),
            look=LookDescription(**mode, **look, background=self.choice(["gradient", "transparent", 0, 0x0A0B0C])),
            overlays=OverlayDescription(**overlays),
        )


def test_a_description_survives_its_command_line():
    for seed in range(200):
        wanted = Dice(seed).scene()
        words = arguments(wanted, (640, 480), [Path()])
        found, args = parsed(words[1:])
        assert found == wanted, words
        assert (args.resolution, args.search) == ((640, 480), [Path()])


def test_those_descriptions_vary_every_field():
    """So a new field fails here until it has an option."""
    seen = {}

    def note(record):
        for field in fields(record):
            value = getattr(record, field.name)
            seen.setdefault((type(record), field.name), set()).add(repr(value))
            for item in filter(is_dataclass, value if isinstance(value, tuple) else [value]):
                note(item)

    for seed in range(60):
        note(Dice(seed).scene())
    assert [field for field, values in seen.items() if len(values) < 2] == []


def test_a_line_is_short_and_quoted():
    made = SceneDescription(look=LookDescription(background="transparent")).added(Source(Path("a b.glb")), clip="-$x")
    assert shlex.split(command_line(made, (1280, 720)).replace('"', "'")) == (
        ["rigscope", "render", "a b.glb", "-o", "a b-view.png", "--clip=-$x", "--time", "0"]
    )


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("--clip", "--clip"),
        (r"C:\art\hero.glb", r"C:\art\hero.glb"),
        ("30,12", '"30,12"'),
        ("it's & more", '"it\'s & more"'),
        ("Hips_$AssimpFbx$'s", "'Hips_$AssimpFbx$''s'"),
        ("%PATH%", "'%PATH%'"),
    ],
)
def test_quoting_for_windows(word, quoted):
    assert quote_for_windows(word) == quoted


def test_options_belong_to_the_model_until_an_object_is_named():
    made = described(
        "hero.glb --attach Hand=sword.glb --clip walk --part coat.glb --part leg.mdl --encoding gbk "
        "--object sword --offset -1,0,0 --clip glow --beside hero.glb"
    )

    def source(name, **more):
        return Source(Path(name), encoding="gbk", **more)

    assert made.objects == (
        ObjectDescription("hero", source("hero.glb", parts=(Path("leg.mdl"),)), clip="walk"),
        ObjectDescription("coat", source("coat.glb"), parent="hero", worn=True),
        ObjectDescription(
            "sword", source("sword.glb"), parent="hero", bone="Hand", clip="glow", offset=Offset((-1, 0, 0))
        ),
        ObjectDescription("hero 2", source("hero.glb")),
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--beside sword.glb --object swrod", "'sword'"),
        ("--subject nobody", "nobody"),
        ("--beside sword.glb --object sword --name hero", "another object"),
        ("--part coat.glb --object coat --scale 2", "is worn"),
        ("--ghost old.glb --object old --clip walk", "ghost"),
        ("--distance 2", "--target"),
        ("--camera 0 --distance 2", "--distance"),
    ],
)
def test_options_that_clash(line, cause):
    with pytest.raises(CommandError, match=cause):
        described(f"hero.glb {line}")


@pytest.mark.parametrize(
    "words", ["--offset 1,2", "--hold Head=1,2,3", "--hold a=rotation:0,0,0,0", "--dye skin=-1", "--alpha a=glass"]
)
def test_malformed_values(rigscope, words):
    result = rigscope("render", "hero.glb", "-o", "out.png", *words.split())
    assert result.status == 2
    assert f"{words.split()[0]}: expected" in result.err
