import pytest

import viewer


@pytest.fixture
def load(tmp_path):
    """Loads a `Gltf` by way of a GLB file."""
    return lambda gltf, **options: viewer.load(gltf.write(tmp_path / "model.glb"), **options)


@pytest.fixture
def posed(load):
    def instance_of(gltf, clip=None, time=0.0):
        instance = viewer.ModelInstance(load(gltf))
        instance.seek(clip, time)
        return instance

    return instance_of
