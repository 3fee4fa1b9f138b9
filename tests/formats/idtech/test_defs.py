import json
import zipfile

import numpy as np
import pytest

import viewer
from tests.support.md5 import ARM, LIFT
from viewer.formats.idtech.declarations import parse_declarations
from viewer.formats.idtech.entities import lod_stages

DEFS = """
model base {
    mesh models/arm.md5mesh
    channel torso ( *root -mesh )
    anim lift anims/lift.md5anim {
        frame 1 sound snd_rustle
        frame 3 footstep
    }
    anim wave anims/absent.md5anim
}
model guard { inherit base  offset ( 10 0 0 )  skin red  anim wave anims/lift.md5anim, anims/lift.md5anim }
entityDef person { "head_joint" "Left Elbow"  "offsetHeadModel" "1 0 0" }
entityDef head { "model" "models/arm.md5mesh" }
entityDef atdm:Guard { "inherit" "person"  "model" "guard"  "def_head" "head"  "head" "0 0 .5" }
entityDef far {
    "model" "guard"  "lod_2_distance" "50"  "model_lod_2" "base"  "noshadows_lod_2" "1"  "hide_distance" "90"
}
entityDef hen { "inherit" "egg" }
entityDef egg { "inherit" "hen" }
"""
FILES = {
    "def/people.def": DEFS,
    "models/arm.md5mesh": ARM,
    "anims/lift.md5anim": LIFT,
    "skins/all.skin": "skin red { textures/arm textures/red }",
}


@pytest.fixture
def defs(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    return tmp_path / "def/people.def"


def test_entries_are_what_has_a_model(defs):
    assert viewer.entries(defs)[:5] == ["base", "guard", "head", "atdm:Guard", "far"]
    assert viewer.load(defs).entry == "base"


def test_a_model_inherits_anims_and_wears_its_skin(defs):
    model = viewer.load(defs, entry="guard")
    assert [(clip.name, clip.lender) for clip in model.clips] == [("lift", "base"), ("wave", "")]
    assert model.clips["lift"].events == ((0, "sound snd_rustle"), (0.5, "footstep"))
    assert [material.name for material in model.materials] == ["textures/red"]
    np.testing.assert_allclose(
        viewer.ModelInstance(model).triangles()[0, ::-1], [[10, 0, 0], [10, 1, 2], [10, 0, 2]], atol=1e-5
    )


def test_the_head_stands_upright_on_its_joint_and_follows_it(defs):
    instance = viewer.ModelInstance(viewer.load(defs, entry="atdm:Guard"))
    np.testing.assert_allclose(instance.triangles()[1, ::-1], [[11, 0, 2.5], [11, 1, 4.5], [11, 0, 4.5]], atol=1e-5)
    instance.seek("lift", 0.5)  # the elbow has risen to 6, and turned back a quarter
    np.testing.assert_allclose(instance.triangles()[1, 2], [10, -1, 6.5], atol=1e-5)


def test_a_name_opens_from_a_folder_or_a_pack(defs, tmp_path_factory):
    pack = tmp_path_factory.mktemp("packed") / "game.pk4"
    with zipfile.ZipFile(pack, "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
    models = [viewer.load("atdm:guard", search_paths=[place]) for place in (defs.parent.parent, pack)]
    for model in [*models, viewer.load(pack, entry="atdm:Guard")]:
        assert len(viewer.ModelInstance(model).triangles()) == 2


def test_stages_become_detail_levels(defs):
    model = viewer.load(defs, entry="far")
    levels = [(level.name, level.distance, level.casts_shadow) for level in model.levels]
    assert levels == [("stage 0", 0, True), ("stage 2", 50, False), ("hidden", 90, False)]
    instance = viewer.ModelInstance(model)
    for level, expected in enumerate([[10], [0], []]):
        instance.level = level
        np.testing.assert_allclose(instance.triangles()[:, 0, 0], expected, atol=1e-5)


def test_an_inheritance_loop_is_named(defs):
    with pytest.raises(viewer.ModelError, match="hen > egg > hen"):
        viewer.load(defs, entry="hen")


@pytest.mark.parametrize(
    ("spawnargs", "expected"),
    [
        ({"lod_1_distance": "500", "hide_distance": "100"}, [(0, 0), (1, 99), (None, 100)]),
        ({"lod_1_distance": "80", "lod_2_distance": "40"}, [(0, 0), (2, 40)]),
        ({"lod_1_distance": "80", "no_lod": "1"}, [(0, 0)]),
    ],
)
def test_stage_distances(spawnargs, expected):
    assert [(stage.number, stage.distance) for stage in lod_stages(spawnargs)] == expected


def test_corpus_entities(corpus):
    root = corpus / "idtech"
    loadable, real = json.loads((root / "definitions.json").read_text())["lod_entities"]
    model = viewer.load(root / loadable["file"], entry=loadable["entity"])
    instance = viewer.ModelInstance(model)
    for row in loadable["at"]:
        instance.level = sum(level.distance < row["distance"] for level in list(model.levels)[1:])
        level = model.levels[instance.level]
        assert level.name == ("hidden" if row["stage"] is None else f"stage {row['stage']}")
        assert (len(instance.triangles()), level.casts_shadow) == (row["triangles"], row["shadows"])

    declared = parse_declarations((root / real["file"]).read_text("latin-1"), "", "entitydef")
    words = next(found.words for found in declared if found.name == real["entity"])
    stages = lod_stages(dict(zip(words[::2], words[1::2], strict=True)))
    for row in real["at"]:
        stage = [stage for stage in stages if stage.distance < row["distance"]][-1]
        assert (stage.number, stage.model) == (row["stage"], row["model"])
