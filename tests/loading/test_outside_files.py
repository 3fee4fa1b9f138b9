"""A model reads only what it may, in every format and however it names the file."""

import json
import zipfile

import pytest

import viewer
from tests.formats.xna.test_xna_textures import asset
from tests.support import collada, fbx, md5, mdl, quake, xnb
from tests.support.gltf import triangle
from tests.support.quake import write

GREEN = (9, 200, 77)


def gltf(name):
    document = triangle()
    document.add("images", uri=name)
    document.add("textures", source=0)
    document.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0}})
    document.add("nodes", mesh=document.mesh(material=0))
    return {"m.glb": document.glb()}


def obj(name):
    return {"m.obj": "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "m.mtl": f"newmtl a\nmap_Kd {name}"}


def ply(name):
    fields = "".join(f"property float {field}\n" for field in "xyzst")
    faces = "element face 1\nproperty list uchar int vertex_indices\n"
    head = f"ply\nformat ascii 1.0\ncomment TextureFile {name}\nelement vertex 3\n{fields}{faces}end_header\n"
    return {"m.ply": head + "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"}


def dae(name):
    library = (
        f'<image id="i"><init_from>{name}</init_from></image><material id="m"><instance_effect url="#e"/></material>'
        '<effect id="e"><profile_COMMON><technique><lambert><diffuse><texture texture="i"/></diffuse></lambert>'
        "</technique></profile_COMMON></effect>"
    )
    node = '<node><instance_geometry url="#g"><instance_material symbol="slot" target="#m"/></instance_geometry></node>'
    return {"m.dae": collada.document(node, library)}


def filmbox(name):
    scene = fbx.Scene()
    paint = scene.add("Material", "paint", "", to=scene.quad())
    scene.add("Texture", "map", "", fbx.rec("RelativeFilename", name), to=paint, on="DiffuseColor")
    return {"m.fbx": scene.binary()}


def compiled(name):
    writer = xnb.Xnb()
    return {"m.xnb": writer.model(effect=writer.basic_effect(name))}


def md2(name):
    return {"m.md2": quake.md2(skins=[name])}


def md3(name):
    return {"m.md3": quake.md3(shader=name)}


def md5mesh(name):
    return {"m.md5mesh": md5.ARM.replace("textures/arm", name)}


def ded(name):
    name = name.replace("\\", "/")
    return {"m.ded": f'Model {{ ID = "a"; Sub {{ File = "a.md2"; Skin file = "{name}" }} }}', "a.md2": quake.md2()}


def aurora(name):
    return {"m.mdl": mdl.as_ascii(mdl.Model("m", [mdl.mesh("body", bitmap=name.removesuffix(".tga"))]))}


BY_PATH = [gltf, obj, ply, dae, filmbox, compiled, md2, md3, md5mesh, ded]


def colours(model):
    pixels = (texture.image.pixels() for material in model.materials for texture in material.textures.values())
    return {tuple(picture[0, 0, :3]) for picture in pixels if picture is not None}


def refused(model):
    return [folder for finding in model.report.findings if finding.code == "file-outside" for folder in finding.folders]


@pytest.fixture
def private(tmp_path):
    return write(tmp_path, {"private/photo.tga": GREEN}).parent


def assert_read_only_once_allowed(path, private):
    model = viewer.load(path)
    assert GREEN not in colours(model)
    assert refused(model) == [private]
    allowed = viewer.load(path, search_paths=refused(model))
    assert GREEN in colours(allowed)
    assert not refused(allowed)


@pytest.mark.parametrize("files", BY_PATH)
@pytest.mark.parametrize("name", ["../private/photo.tga", "..\\PRIVATE\\photo.tga"])
def test_a_picture_outside_is_read_only_once_its_folder_is_allowed(tmp_path, private, files, name):
    assert_read_only_once_allowed(write(tmp_path / "download", files(name)), private)


@pytest.mark.parametrize("files", [*BY_PATH, aurora])
def test_a_link_is_no_way_out(tmp_path, private, files):
    path = write(tmp_path / "download", files("photo.tga"))
    (path.parent / "photo.tga").symlink_to(private / "photo.tga")
    assert_read_only_once_allowed(path, private)


@pytest.mark.parametrize("files", [gltf, obj, ply, dae, filmbox, compiled, md5mesh, ded])
@pytest.mark.parametrize("spell", [lambda path: path.as_posix(), lambda path: path.as_uri()], ids=["path", "uri"])
def test_an_absolute_name_is_no_way_out(tmp_path, private, files, spell):
    path = write(tmp_path / "download", files(spell(private / "photo.tga")))
    assert GREEN not in colours(viewer.load(path))
    assert GREEN in colours(viewer.load(path, search_paths=[private]))


def test_a_guessed_extension_is_no_way_out(tmp_path, private):
    assert_read_only_once_allowed(write(tmp_path / "download", gltf("../private/photo.jpg")), private)


def test_a_texture_document_is_no_way_out(tmp_path, private):
    document = json.dumps({"cnjVersion": 1, "type": "Texture2D", "sourceFile": "photo.tga"})
    path = write(tmp_path / "download", compiled("maps/skin") | {"maps/skin.cnj": document})
    (path.parent / "maps/photo.tga").symlink_to(private / "photo.tga")
    model = viewer.load(path)
    assert GREEN not in colours(model)
    assert refused(model) == [private]


def test_a_linked_animation_follows_the_same_rule(tmp_path, private):
    path = write(tmp_path / "download", md5mesh("none"))
    (path.parent / "lift.md5anim").symlink_to(write(private, {"lift.md5anim": md5.LIFT}))
    assert not viewer.load(path).clips
    assert viewer.load(path, search_paths=[private]).clips


def test_the_error_for_a_buffer_carries_its_folder(tmp_path, private):
    (private / "m.bin").write_bytes(bytes(36))
    with pytest.raises(viewer.ModelError) as caught:
        viewer.load(write(tmp_path / "download", {"m.gltf": triangle().text("../private/m.bin")}))
    assert caught.value.folder == private


@pytest.mark.parametrize("folder", ["textures", "Textures/wood", "sourceimages"])
def test_a_projects_picture_folder_beside_the_models_is_read(tmp_path, folder):
    write(tmp_path, {f"{folder}/a.png": GREEN})
    assert GREEN in colours(viewer.load(write(tmp_path / "scenes", gltf(f"../{folder}/a.png"))))
    assert GREEN not in colours(viewer.load(write(tmp_path / "scenes/deeper", gltf(f"../../{folder}/a.png"))))


def test_but_not_if_it_is_a_link(tmp_path, private):
    (tmp_path / "textures").symlink_to(private)
    assert_read_only_once_allowed(write(tmp_path / "scenes", gltf("../textures/photo.tga")), private)


def test_an_allowed_folder_is_read_but_not_searched(tmp_path, private):
    named, bare = (write(tmp_path / n, gltf(f"{way}photo.tga")) for n, way in (("a", "../private/"), ("b", "")))
    assert GREEN in colours(viewer.load(named, allowed_folders=[private]))
    assert GREEN not in colours(viewer.load(bare, allowed_folders=[private]))


def test_a_game_root_is_read_unless_it_is_the_home_folder(tmp_path, private, monkeypatch):
    path = write(tmp_path / "models/download", md3("private/photo.tga"))
    assert GREEN in colours(viewer.load(path))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert GREEN not in colours(viewer.load(path))


def test_a_content_root_is_read_whole_by_its_name_and_otherwise_for_compiled_assets(tmp_path):
    write(tmp_path, {"Content/a.png": GREEN, "Other/a.png": GREEN, "Other/b.xnb": asset([*GREEN, 255])})
    assert GREEN in colours(viewer.load(write(tmp_path / "Content/Ships", compiled("..\\a"))))
    assert GREEN not in colours(viewer.load(write(tmp_path / "Other/Ships", compiled("..\\a"))))
    assert GREEN in colours(viewer.load(write(tmp_path / "Other/Ships", compiled("..\\b"))))


def test_a_linked_pack_in_a_game_root_is_no_way_out(tmp_path, private):
    with zipfile.ZipFile(private / "album.pk3", "w") as pack:
        pack.write(private / "photo.tga", "skins/photo.tga")
    path = write(tmp_path / "download/models", md3("skins/photo.tga"))
    (tmp_path / "download/a.pk3").symlink_to(private / "album.pk3")
    model = viewer.load(path)
    assert (colours(model), refused(model)) == (set(), [private])
    assert GREEN in colours(viewer.load(path, search_paths=[private]))


def test_a_picture_that_only_an_export_wants_follows_the_rule_and_names_its_folder(tmp_path, private):
    document = triangle()
    document.add("images", uri="../private/photo.tga")
    document.add("textures", source=0)
    document.add("materials", extensions={"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0}}})
    document.add("nodes", mesh=document.mesh(material=0))
    model = viewer.load(write(tmp_path / "download", {"m.glb": document.glb()}))
    viewer.export_glb(model, tmp_path / "out.glb")
    assert b'"images"' not in (tmp_path / "out.glb").read_bytes()
    assert refused(model) == [private]
