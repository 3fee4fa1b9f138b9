import pytest

import viewer
from tests.support.round_trip import assert_same_poses
from tests.test_corpus import cases, load


@pytest.mark.parametrize(("family", "case"), [pytest.param(*one.values, id=one.id) for one in cases("loads")])
def test_it_loads_back_with_the_same_poses(corpus, tmp_path, family, case):
    model = load(corpus / family, case)
    codes = {finding.code for finding in viewer.export_glb(model, tmp_path / "out.glb")}
    back = viewer.load(tmp_path / "out.glb")
    (tmp_path / "out.glb").unlink()
    assert_same_poses(model, back, shares=(0.313, 1), clips=3, surfaces="export-weights-rescaled" not in codes)
