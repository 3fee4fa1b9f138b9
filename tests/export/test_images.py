"""An export holds each image as it came, if glTF can."""

import numpy as np
import pytest

import viewer
from tests.export.test_carried import UVS, Export
from tests.support.gltf import Gltf, data_uri, encoded
from viewer.resources import images

NOISE = np.random.default_rng(1).integers(0, 256, (8, 8, 3))
JPEG, WEBP, PNG = (encoded(NOISE, kind) for kind in ("JPEG", "WEBP", "PNG"))
KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(100)


def textured(**texture):
    gltf = Gltf()
    material = gltf.add(
        "materials", pbrMetallicRoughness={"baseColorTexture": {"index": gltf.add("textures", **texture)}}
    )
    gltf.add("nodes", mesh=gltf.mesh(attributes={"TEXCOORD_0": gltf.accessor(UVS)}, material=material))
    return gltf


def files(out):
    return [(image["mimeType"], out.view(image["bufferView"])) for image in out.json["images"]]


def obj_export(folder, statement, name, data):
    (folder / "maps").mkdir()
    (folder / "maps" / name).write_bytes(data)
    (folder / "a.mtl").write_text(f"newmtl m\n{statement} maps/{name}\n")
    (folder / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n")
    return Export(viewer.load(folder / "a.obj"), folder)


@pytest.mark.parametrize("place", ["view", "inline", "file"])
def test_a_jpeg_stays_the_same_jpeg(tmp_path, place):
    gltf = textured(source=0)
    (tmp_path / "a.jpg").write_bytes(JPEG)
    places = {"view": {"bufferView": gltf.view(JPEG)}, "inline": {"uri": data_uri(JPEG)}, "file": {"uri": "a.jpg"}}
    gltf.add("images", **places[place])
    assert files(Export(viewer.load(gltf.write(tmp_path / "a.glb")), tmp_path)) == [("image/jpeg", JPEG)]


def test_another_formats_picture_passes_too_without_its_folder(tmp_path):
    out = obj_export(tmp_path, "map_Kd", "wood.jpg", JPEG)
    assert files(out) == [("image/jpeg", JPEG)]
    assert out.name("images", 0) == "wood.jpg"


def test_a_webp_goes_through_its_extension(tmp_path):
    out = obj_export(tmp_path, "map_Kd", "wood.webp", WEBP)
    assert files(out) == [("image/webp", WEBP)]
    assert out.json["textures"] == [{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}]
    assert out.json["extensionsRequired"] == ["EXT_texture_webp"]


def test_a_fallback_stays_so_that_no_extension_is_required(tmp_path):
    gltf = textured(source=0, extensions={"EXT_texture_webp": {"source": 1}})
    for data in (PNG, WEBP):
        gltf.add("images", bufferView=gltf.view(data))
    out = Export(viewer.load(gltf.write(tmp_path / "a.glb")), tmp_path)
    (texture,) = out.json["textures"]
    assert files(out)[texture["source"]] == ("image/png", PNG)
    assert files(out)[texture["extensions"]["EXT_texture_webp"]["source"]] == ("image/webp", WEBP)
    assert "extensionsRequired" not in out.json


def test_ktx2_passes_without_its_decoder(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "reads_ktx2", lambda: False)
    gltf = textured(extensions={"KHR_texture_basisu": {"source": 0}})
    gltf.add("images", bufferView=gltf.view(KTX2))
    out = Export(viewer.load(gltf.write(tmp_path / "a.glb")), tmp_path)
    assert files(out) == [("image/ktx2", KTX2)]
    assert out.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] == {"index": 0}
    assert out.json["extensionsRequired"] == ["KHR_texture_basisu"]


def test_a_kind_that_gltf_lacks_becomes_a_png(tmp_path):
    ((kind, data),) = files(obj_export(tmp_path, "map_Kd", "wood.bmp", encoded(NOISE, "BMP")))
    assert kind == "image/png"
    assert np.array_equal(images.decode_image(data)[..., :3], NOISE)


def test_a_picture_that_loading_changed_is_not_passed_through(tmp_path):
    ((_, data),) = files(obj_export(tmp_path, "bump", "heights.jpg", encoded(np.full((4, 4, 3), 90), "JPEG")))
    assert images.decode_image(data)[0, 0].tolist() == [128, 128, 255, 255]


@pytest.mark.parametrize("shrinking", [9728, 9729, 9984, 9985, 9986, 9987])
@pytest.mark.parametrize("growing", [9728, 9729])
def test_a_samplers_filters_stay(tmp_path, growing, shrinking):
    gltf = textured(source=0, sampler=0)
    gltf.add("samplers", magFilter=growing, minFilter=shrinking)
    gltf.add("images", uri="a.png")
    (tmp_path / "a.png").write_bytes(PNG)
    (sampler,) = Export(viewer.load(gltf.write(tmp_path / "a.glb")), tmp_path).json["samplers"]
    assert (sampler["magFilter"], sampler["minFilter"]) == (growing, shrinking)
