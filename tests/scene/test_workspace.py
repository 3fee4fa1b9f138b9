import json
import random
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import numpy as np
import pytest

import viewer
from tests.support.gltf import arm
from tests.support.lending import arm_clip
from viewer.animation.retarget.bone_map import BoneMap
from viewer.gpu.overlays import BACKGROUNDS
from viewer.model import ModelError
from viewer.scene import description as d
from viewer.scene import records
from viewer.scene.evaluation import read_source
from viewer.scene.notes import Note, Review, Verdict
from viewer.scene.workspace import Workspace, read_workspace, write_workspace
from viewer.scene.workspace_files import blocked_files, open_workspace, relocated

KEPT = Path(__file__).parent / "workspaces" / "version-1.rigscope"  # as users have them: never edit it
PIECES = ["arm", " ", '"', "\\", "é", "剣", "\n", "[\n1, 2]", "$type", "\udcff", "0"]


def scene_of(path, **fields):
    return d.SceneDescription().added(d.Source(path), **fields)


def saved(description, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_workspace(Workspace(description), path)
    return path


def model(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return arm().write(path)


def findings(scene):
    return {finding.code: finding for finding in scene.objects[0].model.report.findings}


def test_the_kept_file_of_version_1_reads_whole(tmp_path):
    top = KEPT.parent.resolve()
    bone_map = BoneMap({"hips": "shoulder", "jaw": None}, {"*": {"head": "Top"}}, False, True, 5)
    lenders = (top / "clips", top.parent / "library/reach.glb")
    hero = d.ObjectDescription(
        "héro",
        d.Source(top / "models/arm.glb", "0", (Path("pmh0_head001"),), lenders, True, "gbk", bone_map),
        up="+z",
        clip="bend",
        mix=d.Mix({"reach": 0.25}, ("elbow",), False, ("blink",)),
        in_place=True,
        bones={"elbow": {"translation": (1, 0, 0), "rotation": (0, 0, 0, 1), "scale": (2, 2, 2)}},
        morphs={"smile": 0.5},
        expressions={"happy": 1},
        look_at="camera",
        meshes={"sleeve": False},
        branches={"elbow": True},
        isolated=True,
        variant="red",
        level="1",
        dyes={"skin": 4},
        alpha_modes={"Hair": "mask"},
        influence_cap=2,
        skinning="dual-quaternion",
    )
    held = {"parent": "héro", "bone": "elbow", "offset": d.Offset((0, 0.5, 0), (0, 90, 0), 2)}
    sword = d.ObjectDescription(
        "sword", d.Source(top / "sword.obj"), visible=False, pose="bind", look_at=(0, 1.5, 2), **held
    )
    coat = d.ObjectDescription("coat", d.Source(top / "coat.glb"), parent="héro", worn=True)
    overlays = d.OverlayDescription(False, *[True] * 5, ("elbow",), 2, 3, True, True, d.Source(top / "old/arm.glb"))
    look = d.LookDescription("weights", ("elbow",), -1, 90, top / "sky.hdr", False, True, True, 0x3A3F48)
    camera = d.CameraDescription(-45, 20, (0, 1, 0), 3, True, "Close")
    note = Note("a1", "héro", "bend", 12, "The elbow pops.", 18, "Lead", "elbow", d.CameraDescription(90, 0))
    review = Review((note,), (Verdict("héro", "bend", "redo", "Lead", "b2"),), frozenset({"0123456789abcdef"}))
    expected = Workspace(d.SceneDescription((hero, sword, coat), "sword", 0.5, False, camera, look, overlays), review)
    assert read_workspace(KEPT) == expected
    write_workspace(expected, tmp_path / "again.rigscope")
    assert read_workspace(tmp_path / "again.rigscope") == expected


def random_value(hint, rng):
    origin, inner = get_origin(hint), get_args(hint)
    if is_dataclass(hint):
        types = records.field_types(hint)
        return hint(**{field.name: random_value(types[field.name], rng) for field in fields(hint)})
    if origin in (Union, UnionType):
        return random_value(rng.choice(inner), rng)
    if origin is Literal:
        return rng.choice(inner)
    if origin is tuple:
        return tuple(random_value(one, rng) for one in (inner[:1] * rng.randrange(4) if ... in inner else inner))
    if origin is Mapping:
        return {random_value(inner[0], rng): random_value(inner[1], rng) for _ in range(rng.randrange(3))}
    text = "".join(rng.choices(PIECES, k=rng.randrange(4)))
    number = rng.choice([0.0, 1.0, rng.uniform(-9, 9), 1e-300])
    return {
        NoneType: None,
        bool: rng.random() < 0.5,
        int: rng.randrange(9),
        float: number,
        str: text,
        Path: Path(text),
    }[hint]


@dataclass(frozen=True)
class Trim:
    clip: str
    frames: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class CloseLoop:
    clip: str


@dataclass(frozen=True)
class Edited:
    edits: tuple[Trim | CloseLoop, ...] = ()


@pytest.mark.parametrize("record", [d.SceneDescription, Edited])
def test_every_field_of_any_record_comes_back(record):
    for seed in range(150):
        value = random_value(record, random.Random(seed))
        assert records.decode(json.loads(json.dumps(records.encode(value, record, str))), record, Path, "") == value


def test_any_names_and_paths_come_back_from_the_file(tmp_path):
    for seed in range(40):
        rng = random.Random(seed)
        name = "".join(rng.choices(PIECES, k=5))
        path = tmp_path.joinpath(*rng.choices(["work", "é 剣", "b"], k=rng.randrange(4)), "a.glb")
        scene = scene_of(path, morphs={name: np.float32(0.5)}, clip=name, look_at=(rng.random(), -1e-9, 3.0))
        assert read_workspace(saved(scene, tmp_path / "work" / "w.rigscope")).description == scene


def test_the_file_has_relative_paths_and_no_defaults(tmp_path):
    scene = scene_of(tmp_path / "models" / "arm.glb", offset=d.Offset((1.0, 2.0, 3.0))).added(d.Source(Path("c_orc")))
    text = saved(scene, tmp_path / "work" / "w.rigscope").read_text()
    first = {"name": "arm", "source": {"path": "../models/arm.glb"}, "offset": {"translation": [1, 2, 3]}}
    objects = [first, {"name": "c_orc", "source": {"path": {"name": "c_orc"}}}]
    assert json.loads(text) == {"format": "rigscope-workspace", "version": 1, "scene": {"objects": objects}}
    assert '"translation": [1.0, 2.0, 3.0]' in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(tmp_path, encoding):
    text = KEPT.read_text("utf-8")
    (tmp_path / "a.rigscope").write_text(text, "utf-8")
    (tmp_path / "b.rigscope").write_text(text.replace("models/", "models\\\\"), encoding, newline="\r\n")
    assert read_workspace(tmp_path / "a.rigscope") == read_workspace(tmp_path / "b.rigscope")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"time": 0.5', '"time": NaN', "scene.time: expected a number"),
        ('"scale": 2}', '"scale": 1e308}', "scene.objects[1].offset.scale: expected a number within"),
        ('"distance": 3,', '"distance": 1e-320,', "scene.camera.distance"),
        ('"influence_cap": 2', '"influence_cap": 5', "scene.objects[0].influence_cap: expected 1, 2, 3 or 4"),
        ('"time": 0.5', '"time": true', "scene.time: expected a number"),
        ('"time": 0.5', '"tim": 0.5', "scene: no field is named 'tim'; nearest: 'time'"),
        ('"time": 0.5', '"time": 0.5, "time": 1', '"time": this is given twice'),
        ('"version": 1', '"version" 1', "line 3, column 13"),
        ('"version": 1', '"version": 2', "version 2; update rigscope"),
        ('"up": "+z"', '"up": "z"', 'scene.objects[0].up: expected "+x" or'),
        ('"name": "coat", ', "", 'scene.objects[2]: "name" is missing'),
        ('"name": "coat"', '"name": "sword"', "scene.objects[2].name: expected a name that no other"),
        ('"parent": "héro", "worn"', '"parent": "coat", "worn"', "scene.objects[2].parent"),
        ('"coat.glb"', '"a\\u0000"', "scene.objects[2].source.path"),
        ('"pmh0_head001"', '"../head"', "scene.objects[0].source.parts[0]"),
        ("[0, 0, 0, 1]", "[0, 0, 1]", "bones['elbow']['rotation']: expected 4 numbers"),
        ('"gbk"', '"martian"', "source.encoding"),
        ('"hips"', '"hip"', "source.bone_map"),
        ('"mode": "weights"', '"mode": "shiny"', "scene.look.mode"),
        ("3817288", '"pink"', "scene.look.background"),
        ('"frame": 12', '"frame": "12"', "review.notes[0].frame"),
    ],
)
def test_a_bad_file_is_one_error_that_names_the_place(tmp_path, old, new, message):
    (path := tmp_path / "bad.rigscope").write_text(KEPT.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(ModelError, match=r"bad\.rigscope") as caught:
        read_workspace(path)
    assert message in str(caught.value)


def test_every_background_that_can_be_drawn_can_be_saved():
    assert set(d.BACKGROUND_NAMES) == {*BACKGROUNDS, d.TRANSPARENT, d.ENVIRONMENT}


@pytest.mark.parametrize("there", [b'{"format": "rigscope-workspace", "version": 2}', b'{"version": 1}', b"glTF\xff"])
def test_a_later_version_or_another_file_is_never_overwritten(tmp_path, there):
    (path := tmp_path / "w.rigscope").write_bytes(there)
    with pytest.raises(ModelError, match="nothing was saved"):
        saved(scene_of(tmp_path / "arm.glb"), path)
    assert path.read_bytes() == there


def test_a_save_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    scene = scene_of(tmp_path / "arm.glb")
    path = saved(scene, tmp_path / "w.rigscope")
    with pytest.raises(ModelError, match=r"scene\.time"):
        saved(replace(scene, time=float("nan")), path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        saved(replace(scene, time=1.0), path)
    assert (read_workspace(path).description, list(tmp_path.iterdir())) == (scene, [path])


def test_a_moved_folder_opens_posed_as_it_was_saved(tmp_path, renderer):
    scene = replace(scene_of(model(tmp_path / "a" / "models" / "arm.glb"), clip="bend"), time=1.0)
    saved(scene, tmp_path / "a" / "w.rigscope")
    shutil.move(tmp_path / "a", tmp_path / "b")
    opened = viewer.load_workspace(tmp_path / "b" / "w.rigscope")
    assert np.allclose(opened.triangles()[0, 1], [1, 1, 0], atol=1e-5)
    assert renderer.render(opened)[..., 3].any()


def test_the_rest_opens_without_missing_files_and_a_save_keeps_them(tmp_path):
    source = d.Source(model(tmp_path / "arm.glb"), clips_from=(tmp_path / "reach.glb",))
    bones = {"elbow": {"translation": (5.0, 0.0, 0.0)}, "renamed": {"scale": (2.0, 2.0, 2.0)}}
    scene = scene_of(tmp_path / "gone.glb").added(source, clip="reach", bones=bones)
    scene = replace(scene, overlays=d.OverlayDescription(trails=("tail",), ghost=d.Source(tmp_path / "old.glb")))
    path = saved(scene, tmp_path / "w.rigscope")
    opened = viewer.load_workspace(path)
    missing = findings(opened)["workspace-file-missing"]
    assert (missing.remedy, [place.missing for place in missing.places]) == (
        "locate",
        ["gone.glb", "reach.glb", "old.glb"],
    )
    assert findings(opened)["workspace-name-missing"].count == 3
    assert np.allclose(opened.triangles()[0, 1], [6, 0, 0])
    before = path.read_bytes()
    write_workspace(read_workspace(path), path)
    assert path.read_bytes() == before


def test_with_no_model_left_it_is_an_error_with_the_remedy(tmp_path):
    path = saved(scene_of(tmp_path / "w" / "arm.glb"), tmp_path / "w" / "w.rigscope")
    with pytest.raises(ModelError, match=r"'arm\.glb' was not found") as caught:
        viewer.load_workspace(path)
    assert caught.value.remedy == "locate"
    assert "file-substituted" in findings(
        viewer.load_workspace(path, search_paths=[model(tmp_path / "s/arm.glb").parent])
    )


def test_locating_one_file_finds_those_that_moved_with_it(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    scene = scene_of(old / "a.glb").added(d.Source(old / "props/b.glb")).added(d.Source(old / "c.glb"))
    model(new / "props/b.glb")
    paths = [one.source.path for one in relocated(scene, old / "a.glb", model(new / "renamed.glb")).objects]
    assert paths == [new / "renamed.glb", new / "props/b.glb", old / "c.glb"]


def test_no_file_outside_its_folder_is_read_until_allowed(tmp_path):
    home, away = tmp_path / "home", tmp_path / "away"
    own, other, clip = model(home / "arm.glb"), model(away / "other.glb"), arm_clip(away / "reach.glb")
    (away / "sky.hdr").touch()
    (home / "link.glb").symlink_to(other)
    (home / "clips").mkdir()
    (home / "clips" / "reach.glb").symlink_to(clip)
    scene = d.SceneDescription(look=d.LookDescription(environment=away / "sky.hdr"))
    scene = scene.added(d.Source(own, clips_from=(clip, home / "clips"))).added(d.Source(home / "link.glb"))
    scene = replace(scene, overlays=d.OverlayDescription(ghost=d.Source(other)))
    path = saved(scene, home / "w.rigscope")
    assert set(blocked_files(scene, path)) == {clip, home / "clips", home / "link.glb", away / "sky.hdr", other}
    opened = viewer.load_workspace(path)
    assert [[clip.name for clip in one.model.clips] for one in opened.objects] == [["bend"]]
    assert findings(opened)["file-outside"].folders == [away]
    assert len(viewer.load_workspace(path, allowed_folders=[away]).objects) == 2


def test_only_the_lost_names_of_each_field_are_left_out(tmp_path):
    held = {"translation": (5.0, 0.0, 0.0)}
    kept = scene_of(model(tmp_path / "arm.glb"), bones={"elbow": held}, mix=d.Mix({"bend": 0.5}, ("elbow",)))
    kept = kept.added(d.Source(tmp_path / "arm.glb"), parent="arm")
    lost = [f"gone {number}" for number in range(20)]
    stale = kept.changed("arm 2", bone="gone", clip="gone", variant="gone", dyes={"gone": 1}, morphs={"gone": 1.0})
    mix = d.Mix({"gone": 0.1, "bend": 0.5}, ("gone", "elbow"), layers=("gone",))
    stale = stale.changed("arm", bones=dict.fromkeys([*lost, "elbow"], held), mix=mix, branches={"gone": False})
    opened = open_workspace(saved(stale, tmp_path / "w.rigscope"), cache(read_source))
    assert opened.description == kept
    # Suggesting the nearest names for each would cost the lost names times the model's.
    messages = [place.message for place in opened.findings[0].places if place.where == "arm"]
    assert "nearest" in messages[0]
    assert "no bone is named 'gone 5'" in messages
