import numpy as np

import viewer
from tests.support.round_trip import exported
from viewer.model import Geometry, Material, ModelBuilder, MorphChannel, MorphTarget, Primitive


def test_an_unnamed_variant_and_morph_come_back_the_same(tmp_path):
    builder = ModelBuilder("flag")
    plain, red = (builder.add_material(Material(name)) for name in ("plain", "red"))
    geometry = Geometry(np.eye(3), morphs=[MorphTarget(np.eye(3)), MorphTarget(-np.eye(3))])
    part = Primitive(geometry, material=plain, variants={builder.add_variant(""): red})
    builder.add_node("flag", mesh=builder.add_mesh("flag", [part], [MorphChannel("wave"), MorphChannel("")]))
    model = builder.build()
    back, _ = exported(model, tmp_path / "flag.glb")
    assert not viewer.diff(model, back).changes
    for one in (model, back):
        assert [named.name for named in (*one.variants, *one.meshes[0].channels)] == ["variant 0", "wave", "morph 1"]
