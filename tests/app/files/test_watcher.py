import zipfile

import pytest

import viewer
from tests.support.gltf import arm, encoded
from tests.support.lending import arm_clip
from viewer.app.files.scene_reader import fresh_damage
from viewer.app.files.watcher import Changes
from viewer.resources.dependencies import FileDependencies


def watching(path, **options):
    dependencies = FileDependencies()
    with dependencies.recording():
        viewer.load(path, **options).prepare()
    return Changes(dependencies)


def looks(changes):
    return [changes.look() for _ in range(3)]


ONCE_SETTLED = [False, True, False]


@pytest.fixture
def model(tmp_path):
    gltf = arm()
    texture = gltf.add("textures", source=gltf.add("images", uri="skin.png"))
    material = gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
    gltf.json["meshes"][0]["primitives"][0]["material"] = material
    return gltf.write(tmp_path / "arm.gltf", external=True)


@pytest.mark.parametrize("name", ["arm.gltf", "arm.bin", "skin.png", "SKIN.JPG", "clips/old.glb", "clips/new.glb"])
def test_a_file_that_was_used_or_sought_counts_once_it_has_settled(model, name):
    changes = watching(model, clips_from=[arm_clip(model.parent / "clips/old.glb").parent])
    assert not any(looks(changes))
    (model.parent / name).write_bytes(b"other")
    assert looks(changes) == ONCE_SETTLED


def test_other_files_and_a_growing_one_do_not_count(model):
    changes = watching(model)
    arm().write(model.with_name("neighbour.glb"))
    model.with_name("arm-bend-001.png").touch()
    assert not any(looks(changes))
    for size in range(3):
        model.write_bytes(bytes(size))
        assert not changes.look()
    assert changes.look()


def test_an_archive_that_is_searched_counts(model):
    def pack(*names):
        with zipfile.ZipFile(model.with_name("art.pk3"), "w") as archive:
            for name in names:
                archive.writestr(name, encoded([[0]]))

    pack("other.png")
    changes = watching(model, search_paths=[model.with_name("art.pk3")])
    pack("other.png", "skin.png")
    assert looks(changes) == ONCE_SETTLED


def test_half_a_texture_is_damage_unless_it_was_so_before(model):
    def reading(texture):
        model.with_name("skin.png").write_bytes(texture)
        loaded = viewer.load(model)
        loaded.prepare()
        return loaded

    whole, half = reading(encoded([[0]])), reading(encoded([[0]])[:30])
    assert "skin.png" in fresh_damage(whole, half)
    assert fresh_damage(half, half) is fresh_damage(half, whole) is None
