import pytest

from tests.support.round_trip import assert_same_poses, exported, unexplained
from tests.test_corpus import cases, load


@pytest.mark.parametrize(("family", "case"), [pytest.param(*one.values, id=one.id) for one in cases("loads")])
def test_it_loads_back_the_same_but_for_its_declared_losses(corpus, tmp_path, family, case):
    model = load(corpus / family, case)
    back, losses = exported(model, tmp_path / "out.glb")
    assert unexplained(model, back, losses) == []
    reskinned = any(code in ("weights-rescaled", "skinning-linear") for code, _ in losses)
    assert_same_poses(model, back, shares=(0.313, 1), clips=3, surfaces=not reskinned)
    (tmp_path / "out.glb").unlink()
