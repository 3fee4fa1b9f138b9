"""Names in code pages and in either Unicode normal form, from the file to the model."""

import zipfile
from dataclasses import replace

import pytest

import viewer
from tests.support.fbx import Scene
from tests.support.gltf import Gltf
from viewer.formats.frames import fixed_name
from viewer.loading import load_definitions
from viewer.model import Collection, ModelError, Report

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
NFC, NFD = "\xe9paule", "e\u0301paule"
RED = (1, 0, 0, 1)


def obj(folder, name, encoding, *, defined=None, library="a.mtl", library_file=None):
    (folder / (library_file or library)).write_text(f"newmtl {defined or name}\nKd 1 0 0\n", encoding)
    (folder / "a.obj").write_text(f"mtllib {library}\nusemtl {name}\n{TRIANGLE}", encoding)
    return folder / "a.obj"


def bvh(path, name, encoding="utf-8"):
    joint = f"ROOT {name}\n{{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\nEnd Site\n{{\nOFFSET 0 1 0\n}}\n}}"
    path.write_text(f"HIERARCHY\n{joint}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n3\n", encoding)
    return path


def codes(model):
    return {finding.code: finding.where for finding in model.report.findings}


@pytest.mark.parametrize(("encoding", "name"), [("gbk", "皮肤"), ("shift_jis", "表面"), ("cp1251", "Кожа")])
def test_a_code_page_is_assumed_with_a_finding_until_it_is_given(tmp_path, encoding, name):
    path = obj(tmp_path, name, encoding, library=f"{name}.mtl")
    assert "text-encoding-assumed" in codes(viewer.load(path))
    model = viewer.load(path, encoding=encoding)
    assert (model.materials[name].base_color, codes(model)) == (RED, {})


def test_the_finding_is_for_names_and_not_for_comments(tmp_path):
    assert codes(viewer.load(obj(tmp_path, NFC, "cp1252"))) == {"text-encoding-assumed": NFC}
    assert codes(viewer.load(obj(tmp_path, NFC, "utf-8"))) == {}
    (tmp_path / "a.obj").write_text(f"# © café\no plain\n{TRIANGLE}", "cp1252")
    assert codes(viewer.load(tmp_path / "a.obj")) == {}


def test_an_encoding_that_does_not_fit_is_named(tmp_path):
    [finding] = viewer.load(obj(tmp_path, NFC, "cp1252"), encoding="utf-8").report.findings
    assert "is not in utf-8" in finding.message


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-16", "unicode_escape", ""])
def test_what_is_no_code_page_is_refused(tmp_path, encoding):
    with pytest.raises(ValueError, match="such as gbk"):
        viewer.load(obj(tmp_path, "a", "ascii"), encoding=encoding)


def test_two_names_stay_two(tmp_path):
    """They differ only in bytes that Windows-1252 does not assign."""
    (tmp_path / "a.mtl").write_bytes(b"newmtl \x81\x80\nKd 1 0 0\nnewmtl \x8d\x80\nKd 0 1 0\n")
    (tmp_path / "a.obj").write_bytes(b"usemtl \x81\x80\n" + TRIANGLE.encode() + b"usemtl \x8d\x80\nf 3 2 1\n")
    assert [material.base_color for material in viewer.load(tmp_path / "a.obj").materials] == [RED, (0, 1, 0, 1)]
    assert fixed_name(b"a\xa0\0junk") != fixed_name(b"a\x85\0junk")


def test_binary_fbx_names_take_the_encoding(tmp_path):
    scene = Scene(7400)
    scene.quad("@@@@")
    (tmp_path / "a.fbx").write_bytes(scene.binary().replace(b"@@@@", "头部".encode("gbk")))
    assert "text-encoding-assumed" in codes(viewer.load(tmp_path / "a.fbx"))
    assert "头部" in viewer.load(tmp_path / "a.fbx", encoding="gbk").nodes


def test_collada_is_read_as_it_declares(tmp_path):
    (tmp_path / "a.dae").write_text(
        '<?xml version="1.0" encoding="Shift_JIS"?><COLLADA version="1.4.1"><library_visual_scenes>'
        '<visual_scene id="s"><node name="頭"/></visual_scene></library_visual_scenes></COLLADA>',
        "shift_jis",
    )
    model = viewer.load(tmp_path / "a.dae", encoding="gbk")
    assert "頭" in model.nodes
    assert "text-encoding-assumed" not in codes(model)


@pytest.mark.parametrize(("name", "codec", "given"), [("表面", "cp932", "cp932"), ("café", "cp437", None),
                                                      ("头部", "utf-8", None)])  # fmt: skip
def test_a_zip_member_s_name_without_the_utf_8_flag(tmp_path, name, codec, given):
    path, stand_in = tmp_path / "a.zip", "@" * len(name.encode(codec))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{stand_in}.obj", TRIANGLE)
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), name.encode(codec)))
    viewer.entries(path)  # a remembered index must not outlast a change of encoding
    assert viewer.entries(path, encoding=given) == [f"{name}.obj"]


def test_lending_files_take_the_encoding(tmp_path):
    lender = bvh(tmp_path / "walk.bvh", "骨盆", "gbk")
    assert "walk" in viewer.load(bvh(tmp_path / "a.bvh", "骨盆", "gbk"), clips_from=[lender], encoding="gbk").clips


@pytest.mark.parametrize(("one", "other"), [(NFC, NFD), (NFD, NFC)])
def test_names_match_across_normal_forms(tmp_path, one, other):
    model = viewer.load(obj(tmp_path, one, "utf-8", defined=other, library=f"{one}.mtl", library_file=f"{other}.mtl"))
    assert model.materials[one].base_color == model.materials[other].base_color == RED
    model = viewer.load(bvh(tmp_path / "a.bvh", one), clips_from=[bvh(tmp_path / f"{other}.bvh", other)])
    assert model.nodes[other].name == one
    assert model.clips[one].moves
    gltf = Gltf()
    gltf.add("scenes", name=one, nodes=[gltf.add("nodes", name="a")])
    gltf.write(tmp_path / "a.glb")
    assert viewer.load(tmp_path / "a.glb", entry=other).entry == one


def test_each_normal_form_finds_its_own_item_where_there_are_both(tmp_path):
    [material] = viewer.load(obj(tmp_path, "a", "ascii")).materials
    both = Collection("material", [replace(material, name=name) for name in (NFD, NFC)])
    assert (both.index(NFD), both.index(NFC)) == (0, 1)


def test_utf_16_without_a_mark_names_the_cause(tmp_path):
    (tmp_path / "a.obj").write_text(TRIANGLE * 2, "utf-16-le")
    with pytest.raises(ModelError, match="UTF-16 text without a byte order mark"):
        viewer.load(tmp_path / "a.obj")


@pytest.mark.parametrize("ends", ["\r\r", "\r\n", "\n\r"])
def test_a_ded_with_bare_cr_line_ends_opens(tmp_path, ends):
    (tmp_path / "a.ded").write_bytes(f'# imp{ends[0]}Model {{ ID = "imp"; Scale = 1.25 }} # end{ends[1]}'.encode())
    [model] = load_definitions(tmp_path / "a.ded", None, [], Report()).models
    assert (model.id, model.scale, model.source.line) == ("imp", (1.25,) * 3, 2)
    assert viewer.entries(tmp_path / "a.ded")


@pytest.mark.parametrize("value", ["Scale = 1,25", "Scale XYZ { 1 1,25 1 }"])
def test_a_decimal_comma_in_a_ded_is_named(tmp_path, value):
    (tmp_path / "a.ded").write_text(f'Model {{ ID = "imp"\n{value}; }}')
    with pytest.raises(ModelError, match=r"2: '1,25' has a decimal comma; write 1\.25"):
        viewer.load(tmp_path / "a.ded")
