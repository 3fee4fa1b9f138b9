import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer

EFFECT = """newmodel spell
beginmodelgeom spell
node dummy spell
parent NULL
endnode
node emitter sparks
parent spell
{}
endnode
node reference aim
parent sparks
position 0 6 0
endnode
endmodelgeom spell
newanim impact spell
length 2
event 1 detonate
node emitter sparks
parent spell
{}
endnode
doneanim impact spell
donemodel spell
"""


def load(tmp_path, rest, keys=""):
    (tmp_path / "spell.mdl").write_text(EFFECT.format(rest.replace("; ", "\n"), keys.replace("; ", "\n")))
    return viewer.load(tmp_path / "spell.mdl")


def test_words_and_units_are_lowered(tmp_path):
    model = load(
        tmp_path, "update Fountain; render Linked; blend Lighten; xsize 50; xgrid 4; ygrid 0; inherit 1; p2p 1"
    )
    (emitter,) = model.emitters
    assert (emitter.facing, emitter.blend, emitter.follow) == ("ribbon", "add", "all")
    assert (emitter.area, emitter.grid, emitter.target) == ((0.5, 0), (4, 1), (0, 6, 0))
    assert "emitter-approximated" in [finding.code for finding in model.report.findings]


def test_an_explosion_uses_the_keyed_values_at_its_event(tmp_path):
    keys = "birthratekey; 0 0; 2 40; endlist; colorstart 0.5 0 1"
    instance = viewer.ModelInstance(load(tmp_path, "update Explosion; birthrate 0; lifeExp 1", keys))
    instance.seek("impact", 1)
    assert_allclose(instance.particles[0].colors, np.tile([0.214, 0, 1, 1], (20, 1)), atol=1e-3)


@pytest.mark.parametrize("kind", ["update Lightning", "update Fountain; chunkname rock"])
def test_kinds_that_are_not_drawn_are_reported(tmp_path, kind):
    model = load(tmp_path, kind, "birthrate 5")
    model.prepare()
    assert not model.emitters
    assert [finding.code for finding in model.report.findings] == ["emitter-not-drawn"]
