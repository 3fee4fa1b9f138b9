import viewer
from tests.formats.gltf.test_material_layers import layered
from viewer.app.tools.outliner.details import _material


def test_the_layers_that_are_on_are_listed(tmp_path):
    model = viewer.load(layered(iridescence=0).write(tmp_path / "paint.glb"))
    shown = {(line.label, line.value) for line in _material(viewer.ModelInstance(model), 0)}
    assert {("Clearcoat", "0.750"), ("Sheen", "0.500  0.250  1.000"), ("Dispersion", "5.000")} <= shown
    assert "Film IOR" not in dict(shown)
