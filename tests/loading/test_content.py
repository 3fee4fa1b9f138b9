import gc
from pathlib import Path

import pytest

from tests.support import gltf
from viewer import ContentManager, ModelError, ModelInstance, load
from viewer.cli import main
from viewer.formats.xna.assets import asset_in
from viewer.gpu.resources.gpu_model import GpuModel


@pytest.fixture
def root(tmp_path):
    (tmp_path / "Content/Models").mkdir(parents=True)
    gltf.triangle().write(tmp_path / "Content/Models/Tank.v2.glb")
    return tmp_path / "Content"


def test_order_of_extensions(tmp_path):
    for name in ["a.b.glb", "a.b.gltf", "a.b.cnj", "a.b", "a.b.xnb"]:
        (tmp_path / name).touch()
        assert asset_in(tmp_path, ["A.B"]) == tmp_path / name


def test_one_model_for_every_spelling(root):
    content = ContentManager(root)
    model = content.load("Models/Tank.v2")
    for name in ["models\\TANK.V2", "./Models/../Models/Tank.v2", Path("Models/Tank.v2")]:
        assert content.load(name) is model


def test_second_load_shares_the_gpu_buffers(root, renderer, monkeypatch):
    uploads = []
    upload = GpuModel.__init__
    monkeypatch.setattr(GpuModel, "__init__", lambda *arguments: uploads.append(1) or upload(*arguments))
    content = ContentManager(root)
    for _ in range(2):
        renderer.render(ModelInstance(content.load("Models/Tank.v2")))
        gc.collect()
    assert len(uploads) == 1


def test_held_model_outlives_unload(root, renderer):
    content = ContentManager(root)
    held = content.load("Models/Tank.v2")
    before = renderer.render(ModelInstance(held))
    content.unload()
    assert content.load("Models/Tank.v2") is not held
    assert (renderer.render(ModelInstance(held)) == before).all()


@pytest.mark.parametrize("name", ["../outside", "Models\\..\\..\\outside", "/outside", "C:\\outside"])
def test_names_stay_inside_the_root(root, name):
    gltf.triangle().write(root.parent / "outside.glb")
    with pytest.raises(ModelError, match="lies outside"):
        ContentManager(root).load(name)


def test_missing_name_says_what_was_tried(root):
    with pytest.raises(ModelError, match=r"jeep\.xnb, jeep, jeep\.cnj"):
        ContentManager(root).load("Models/jeep")
    with pytest.raises(ModelError, match="does not exist"):
        ContentManager(root / "gone").load("jeep")


def test_root_is_searched_for_companions(root):
    gltf.triangle().write(root / "jeep.gltf", external=True)
    (root / "jeep.gltf").rename(root / "Models/jeep.gltf")
    assert len(ContentManager(root).load("Models/jeep").indices) == 3


def test_load_and_the_commands_take_asset_names(root, monkeypatch, capsys):
    monkeypatch.chdir(root.parent)
    assert load(root / "models/tank.v2").name == "Tank.v2"
    assert load("Content/Models/tank.v2").name == "Tank.v2"
    assert load("tank.v2", search_paths=[root / "Models"]).name == "Tank.v2"
    assert main(["report", "Models\\tank.v2", "--search", "Content"]) == 0
    assert "GLB" in capsys.readouterr().out
