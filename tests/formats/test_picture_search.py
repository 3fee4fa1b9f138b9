"""Pictures that lie where a tool or an engine keeps them, not where the model says."""

import zipfile

import pytest

import viewer
from tests.support import fbx, quake

RED, BLUE = (255, 0, 0), (0, 0, 255)
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"


def textured_fbx(path, *layers):
    scene = fbx.Scene()
    material = scene.add("Material", "m", "", to=scene.quad("quad", *layers))
    if path:
        scene.add("Texture", "t", "", fbx.rec("RelativeFilename", path), to=material)
    return scene.binary()


STALE = textured_fbx("..\\..\\work\\body\\skin.png")


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    "where",
    ["source/Hero.FBM/skin.png", "Textures/skin.png", "textures/body/skin.png", "sourceimages/skin.tga"],
)
def test_a_picture_is_found_in_the_usual_folders(tmp_path, where, packed):
    path = quake.write(tmp_path / "a", {"source/hero.fbx": STALE, where: RED})
    if packed:
        with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
            for name in ("source/hero.fbx", where):
                archive.write(tmp_path / "a" / name, name)
    assert quake.colour(viewer.load(path).materials[0]) == RED


def test_the_models_own_folder_comes_first(tmp_path):
    files = {"source/hero.fbx": STALE, "source/hero.fbm/skin.png": RED, "textures/skin.png": BLUE}
    assert quake.colour(viewer.load(quake.write(tmp_path, files)).materials[0]) == RED


@pytest.mark.parametrize("link", ["textures", "source/hero.fbm"])
def test_a_usual_folder_that_links_elsewhere_is_not_read(tmp_path, link):
    path = quake.write(tmp_path, {"source/hero.fbx": STALE, "private/skin.png": RED})
    try:
        (tmp_path / link).symlink_to(tmp_path / "private", target_is_directory=True)
    except OSError:
        pytest.skip("links cannot be made here")
    model = viewer.load(path)
    assert model.materials[0].textures["base_color"].image.missing
    assert "file-outside" in {finding.code for finding in model.report.findings}


@pytest.mark.parametrize("mesh", [{"tris.md2": quake.md2()}, {"tris.obj": TRIANGLE}])
def test_a_cube_engines_model_wears_the_skin_beside_it(tmp_path, mesh):
    model = viewer.load(quake.write(tmp_path, mesh | {"skin.jpg": (90, 90, 90), "masks.jpg": BLUE}))
    assert quake.colour(model.materials[0]) == (90, 90, 90)
