"""Other people's models against the values that independent programs gave for them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import viewer

FAMILIES = ("gltf", "nwn", "xna", "idtech", "interchange", "deform", "usd")
TOLERANCE = 1e-3  # of the pose's diagonal; a case may set its own

# Poses whose expected area is the signed one of quads that have folded over, which triangles do not have.
# The expected centroid is weighted by those areas.
FOLDED = {("wiggle", 0.375), ("deform", 0.625)}


def cases(outcome):
    folder = os.environ.get("RIGSCOPE_CORPUS")
    if not folder:
        return [pytest.param(None, None, id="no corpus")]  # the `corpus` fixture skips it
    return [
        pytest.param(family, case, id=f"{family}/{case['file']}")
        for family in FAMILIES
        for case in json.loads(Path(folder, family, "expected.json").read_text("utf-8"))["cases"]
        if outcome == case["outcome"]
    ]


def load(folder, case):
    return viewer.load(folder / case["file"], search_paths=[folder / path for path in case.get("search", [])])


def reach(pose):
    if "min" in pose and "max" in pose:
        return np.linalg.norm(np.subtract(pose["max"], pose["min"])) or 1.0
    return np.abs(list(pose.get("nodes", {}).values()) or 1).max() or 1.0


def assert_shape(triangles, pose, tolerance):
    wanted = [key for key in ("min", "max", "centroid", "area") if key in pose]
    if not wanted:
        return
    corners = np.asarray(triangles, np.float64)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    measured = {
        "min": corners.min((0, 1)),
        "max": corners.max((0, 1)),
        "centroid": areas @ corners.mean(1) / (areas.sum() or 1),
        "area": areas.sum(),
    }
    for key in wanted:
        limit = tolerance * (3 * pose[key] if key == "area" else reach(pose)) + 1e-9
        assert measured[key] == pytest.approx(pose[key], abs=limit), (key, pose.get("clip"), pose.get("time"))


def poses(instance, case):
    for pose in case.get("poses", []):
        instance.seek(pose.get("clip"), pose.get("time", 0))
        if "maya_game_sausage" in case["file"] and (pose["clip"], pose["time"]) in FOLDED:
            pose = {key: value for key, value in pose.items() if key not in ("area", "centroid")}
        yield pose, case.get("tolerance", TOLERANCE)


@pytest.mark.parametrize(("family", "case"), cases("loads"))
def test_clips_and_poses_on_the_cpu(corpus, family, case):
    model = load(corpus / family, case)
    instance = viewer.ModelInstance(model)
    if "triangles" in case:
        assert len(instance.triangles()) == case["triangles"]
    for position, wanted in enumerate(case.get("clips", [])):
        name = wanted.get("name")
        found = [clip for clip in model.clips if clip.name == name] if name else [model.clips[position]]
        assert found, name
        if "duration" in wanted:
            assert pytest.approx(wanted["duration"], abs=2e-3) in [clip.duration for clip in found]
    for pose, tolerance in poses(instance, case):
        assert_shape(instance.triangles(), pose, tolerance)
        for name, position in pose.get("nodes", {}).items():
            found = instance.node_positions()[model.nodes.index(name)]
            assert found == pytest.approx(position, abs=tolerance * reach(pose)), name


@pytest.mark.parametrize(("family", "case"), cases("loads"))
def test_poses_and_picture_on_the_gpu(corpus, renderer, family, case):
    instance = viewer.ModelInstance(load(corpus / family, case))
    for pose, tolerance in poses(instance, case):
        assert_shape(renderer.triangles(instance), pose, tolerance)
    # A handful of one-sided triangles may face away from the default camera.
    if instance.model.triangle_count > 50:
        assert renderer.render(instance)[..., 3].any()


@pytest.mark.parametrize(("family", "case"), cases("refused"))
def test_bad_files_are_refused(corpus, family, case):
    with pytest.raises(viewer.ModelError, match=Path(case["file"]).stem):
        load(corpus / family, case)
