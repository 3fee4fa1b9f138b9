"""The smallest files of each kind of fault that fuzzing has found. The settings make a RuntimeWarning an error."""

import numpy as np
import pytest

import viewer
from tests.support.absurd import xnb_lists
from tests.support.quake import write

LOADS = {
    "overflowing-polygon.obj": "v 2 1 0\nv 0 2 0\nv 1 -1e308 0\nv 0 0 0\nf 1 2 3 4\nf 1 2 4\n",
    "infinite-smoothed.obj": "v 0 0 0\nv 0 1 1\nv 1 -1 inf\nv 1 -1 0\ns 1\nf 1 2 3\ns 2\nf 2 1 4\n",
}


@pytest.mark.parametrize("name", LOADS)
def test_it_loads_with_a_finding_and_a_finite_pose(tmp_path, name):
    model = viewer.load(write(tmp_path, {name: LOADS[name]}))
    model.prepare()
    instance = viewer.ModelInstance(model)
    for clip in (None, *model.clips):
        instance.seek(clip, 0.5)
        assert np.isfinite(instance.triangles()).all()
    assert model.report.findings


def test_nesting_that_a_raised_limit_lets_past_the_stack_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_NESTING", "1000000")
    with pytest.raises(viewer.ModelError, match="nests more deeply"):
        viewer.load(write(tmp_path, {"a.xnb": xnb_lists(100_000)}))
