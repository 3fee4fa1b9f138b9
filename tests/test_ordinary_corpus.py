"""Small files as real tools write them, each against its right answer. A case says in `why` where that comes from."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import viewer

TOLERANCES = {"colour": 4, "differs_from_twin": 2, "alpha": 0.03}
TOLERANCE = 0.01
TIMED = {"within_a_second"}  # speed belongs to the benchmarks


def cases():
    folder = os.environ.get("RIGSCOPE_CORPUS")
    if not folder:
        return [pytest.param(None, id="no corpus")]  # the `corpus` fixture skips it
    listed = json.loads(Path(folder, "ordinary", "cases.json").read_text("utf-8"))["cases"]
    return [pytest.param(case, id=case["file"]) for case in listed]


def head_on(renderer, instance, mode):
    """A flat model that faces +Z, filling the picture."""
    corners = instance.triangles().reshape(-1, 3)
    middle, half = (corners.min(0) + corners.max(0)) / 2, 0.45 * np.ptp(corners, axis=0)[:2].min()
    eye = middle + np.array([0, 0, 4 * half])
    camera = viewer.Camera(eye, middle, fov=np.degrees(2 * np.arctan(0.25)), up=(0, 1, 0))
    return renderer.render(instance, camera, look=viewer.Look(mode=mode)).astype(float)


def measures(folder, case, renderer):
    """A function for each key that a case may expect."""
    model = viewer.load(folder / case["file"], **case.get("options", {}))
    model.prepare()
    instance = viewer.ModelInstance(model)
    if "time" in case:
        instance.seek(0, case["time"])
    triangles = np.asarray(instance.triangles(), float)
    edges = triangles[:, 1:] - triangles[:, :1]
    codes = {finding.code for finding in model.report.findings}
    pictures_lost = codes & {"texture-missing", "texture-unreadable"}

    def colours():
        picture = renderer.render(instance, look=viewer.Look(mode="unlit"))
        return picture[picture[..., 3] > 0][:, :3]

    def difference():
        twin = viewer.ModelInstance(viewer.load(folder / case["twin"]))
        return np.abs(head_on(renderer, instance, "lit") - head_on(renderer, twin, "lit")).mean()

    return {
        "triangles": lambda: len(triangles),
        "area": lambda: np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() / 2,
        "top": lambda: triangles[..., 1].max(),
        "rows": lambda: len(np.unique(triangles[..., 1].round(2))),
        "vertices": lambda: next(found for node in model.nodes if len(found := instance.vertices(node.index))),
        "x": lambda: instance.node_positions()[:, 0].max(),
        "duration": lambda: model.clips[0].duration,
        "animated": lambda: any(clip.duration > 1 for clip in model.clips) and len(triangles) > 0,
        "levels": lambda: len(model.levels),
        "colour": lambda: np.median(colours(), axis=0),
        "brighter_than_black": lambda: colours().mean() > 15,
        "textured": lambda: any(material.textures for material in model.materials) and not pictures_lost,
        "alpha": lambda: head_on(renderer, instance, "unlit")[..., 3].mean() / 255,
        "differs_from_twin": difference,
        "node": lambda: [node.name for node in model.nodes],
        "finding": lambda: codes,
        "up": lambda: [model.space.up],
    }


@pytest.mark.parametrize("case", cases())
def test_an_ordinary_file_opens_right(corpus, renderer, case):
    measure = measures(corpus / "ordinary", case, renderer)
    for key in case["expect"].keys() - TIMED:
        actual, expected = measure[key](), case["expect"][key]
        if isinstance(expected, str):
            assert expected in actual, key
        else:
            limit = TOLERANCES.get(key, TOLERANCE)
            assert np.asarray(actual, float) == pytest.approx(np.asarray(expected, float), abs=limit), key


def test_a_chunk_whose_particles_fall_for_minutes_stays_in_the_picture(corpus, renderer):
    instance = viewer.ModelInstance(viewer.load(corpus / "ordinary/wild/chunk/red_m_chunk.mdl"))
    for time in (0.1, 5, 400):
        instance.seek("impact", time)
        assert (renderer.render(instance)[..., 3] > 0).mean() > 0.01


def test_a_real_slide_is_found(corpus):
    findings = viewer.check(viewer.load(corpus / "retarget/kaykit_knight.glb"))
    slides = [place.where for finding in findings if finding.code == "foot-slide" for place in finding.places]
    assert slides and all("Dualwield_Melee_Attack_Chop" in where for where in slides)
