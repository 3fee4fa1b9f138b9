import shutil

import numpy as np
import pytest

import viewer
from tests.support.quake import colour, md3, write
from viewer.formats.idtech.md3.players import parse_config
from viewer.formats.idtech.md3.shaders import Shader, parse_shader

# Both halves have frames 0 and 1, the torso 2 and 3, and the legs 4 and 5, which their file holds as 2 and 3.
CONFIG = "sex f\nheadoffset 0 0 0\n// 9 9 9 9\n" + "0 2 0 10\n" * 6 + "2 2 0 10 // torso\n" * 7 + "4 2 2 20\n" * 12


def player(**changes):
    files = {
        "lower.md3": md3(4, ["tag_torso"]),
        "UPPER.md3": md3(4, ["tag_torso", "tag_head"]),
        "head.md3": md3(1, ["tag_head"]),
        "animation.cfg": CONFIG,
    }
    return files | {name.replace("_", "."): content for name, content in changes.items()}


def codes(model):
    return [finding.code for finding in model.report.findings]


def test_a_lone_file_plays_its_frames_and_tags(tmp_path):
    model = viewer.load(write(tmp_path, {"m.md3": md3(3, ["tag_flash"])}))
    instance = viewer.ModelInstance(model)
    instance.seek(0, 0.15)
    a, b, c = instance.triangles()[0]
    assert (a[2], np.cross(b - a, c - a)[2]) == pytest.approx((1.5, 16))
    assert instance.node_positions()[model.nodes["tag_flash"].index] == pytest.approx([0, 0, 11.5])


def test_a_player_hangs_together_and_the_idle_half_holds(tmp_path):
    instance = viewer.ModelInstance(viewer.load(write(tmp_path, player())))
    instance.seek("LEGS_RUN", 0.05)
    # Legs at their frame 3 and the torso at 2; each tag turns a quarter and does not scale.
    assert instance.triangles()[:, 0, 2] == pytest.approx([3, 13 + 2, 13 + 12])
    assert instance.triangles()[2].min(axis=0)[:2] == pytest.approx([-4, -4])


@pytest.mark.parametrize("text", [CONFIG, CONFIG.replace("\n", "\r\n"), CONFIG.replace(" ", "\t")])
def test_rows_are_known_by_position(text):
    assert parse_config(text)["LEGS_TURN"] == (range(2, 4), 20, 2)


def test_a_negative_count_plays_backwards():
    assert list(parse_config("3 -3 0 0")["BOTH_DEATH1"].frames) == [5, 4, 3]


def test_a_clip_past_the_last_frame_is_dropped_alone(tmp_path):
    model = viewer.load(write(tmp_path, player(animation_cfg=CONFIG.replace("0 2 0", "0 999999999 0", 1))))
    assert (codes(model), len(model.clips)) == (["clip-dropped"], 24)


def test_a_damaged_head_leaves_the_body(tmp_path):
    model = viewer.load(write(tmp_path, player(head_md3=md3()[:-1])))
    assert "companion-unreadable" in codes(model)
    assert len(viewer.ModelInstance(model).triangles()) == 2


def test_numbered_files_are_detail_levels_and_skins_are_variants(tmp_path):
    files = {
        "m.md3": md3(shader="junk", triangles=3),
        "m_1.md3": md3(shader="junk", surface="body_1"),
        "m_default.skin": "\ufefftag_head,\r\nBody,a.tga\r\n",
        "m_blue.skin": "body,b",
        "a.png": (1, 2, 3),
        "b.tga": (4, 5, 6),
    }
    model = viewer.load(write(tmp_path, files))
    instance = viewer.ModelInstance(model)
    instance.level = 1
    assert len(instance.triangles()) == 1
    assert [variant.name for variant in model.variants] == ["default", "blue"]
    assert [colour(material) for material in model.materials] == [(1, 2, 3), (4, 5, 6)]


def test_a_shader_script_names_the_picture(tmp_path):
    files = {
        "models/m.md3": md3(shader="Models\\Leaf.tga"),
        "scripts/x.shader": "models/leaf\n{\ncull none\n{\nmap $lightmap\n}\n{\nmap textures/green.tga\n}\n}",
        "textures/green.tga": (0, 9, 0),
    }
    material = viewer.load(write(tmp_path, files), search_paths=[tmp_path]).materials[0]
    assert (colour(material), material.double_sided) == ((0, 9, 0), True)


def test_only_the_first_stage_blends_with_the_scene():
    assert parse_shader("s", "cull none { map a\nblendFunc GL_ONE GL_ONE }") == Shader("a", True, "blend", "add")
    assert parse_shader("s", "{ map sky\ntcGen environment }\n{ map a\nblendFunc blend }") == Shader("a")


def test_a_clip_that_repeats_only_its_end_is_noted(tmp_path):
    assert "loop-ignored" not in codes(viewer.load(write(tmp_path, player())))
    assert "loop-ignored" in codes(viewer.load(write(tmp_path, player(animation_cfg=CONFIG.replace("4 2 2", "4 2 1")))))


def test_a_player_in_a_pack_has_its_own_parts_clips_and_skins(tmp_path):
    own = player() | {f"lower_{name}.skin": f"body,textures/{name}.tga" for name in ("default", "blue")}
    files = {f"models/players/Sam/{name}": content for name, content in own.items()}
    files |= {"models/players/ann/lower_red.skin": "body,x", "textures/default.png": (1, 2, 3)}
    write(tmp_path / "loose", files | {"textures/blue.png": (0, 0, 9)})
    pack = shutil.make_archive(tmp_path / "pack", "zip", tmp_path / "loose")
    model = viewer.load(shutil.move(pack, tmp_path / "pack.pk3"), entry="models/players/sam/lower.md3")
    assert (len(viewer.ModelInstance(model).triangles()), len(model.clips), codes(model)) == (3, 25, [])
    assert [variant.name for variant in model.variants] == ["default", "blue"]
    assert {colour(material) for material in model.materials if material.textures} == {(1, 2, 3), (0, 0, 9)}
