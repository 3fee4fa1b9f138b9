import json
from pathlib import Path

import pytest

import viewer
from tests.support.faults import ROOT, CleanRig
from tests.support.walker import turns


@pytest.fixture
def rigs():
    """A sound rig, and one with a stray key, which has a repair, and a mirrored root, which has none."""
    Path("in").mkdir()
    viewer.export_glb((rig := CleanRig()).build(), "in/sound.glb")
    rig.rotations[12] = turns([100])[0]
    builder = rig.builder()
    builder.nodes[ROOT].scale = (-1, 1, 1)
    viewer.export_glb(builder.build(), "in/faulty.glb")


def codes(path):
    return {finding.code for finding in viewer.check(viewer.load(path))}


@pytest.mark.usefixtures("rigs")
class TestFix:
    def test_it_says_what_it_repaired_and_what_it_could_not(self, rigscope):
        result = rigscope("fix", "in/faulty.glb", "-o", "out.glb")
        assert result.status == 0
        assert "repaired rotation-jump: " in result.out
        assert "not repaired scale-mirrored: root" in result.out
        assert codes("in/faulty.glb") - codes("out.glb") == {"rotation-jump"}

    def test_fixing_twice_writes_the_same_model(self, rigscope):
        rigscope("fix", "in/faulty.glb", "-o", "once.glb")
        assert json.loads(rigscope("fix", "once.glb", "-o", "twice.glb", "--json").out)["changes"] == []
        assert rigscope("diff", "once.glb", "twice.glb").status == 0

    def test_a_sound_model_comes_out_unchanged(self, rigscope):
        assert rigscope("fix", "in/sound.glb", "-o", "out.glb").out.startswith("Nothing to repair.")
        assert rigscope("diff", "in/sound.glb", "out.glb").status == 0

    def test_only_leaves_the_other_findings(self, rigscope):
        rigscope("fix", "in/faulty.glb", "-o", "out.glb", "--only", "loop-pop", "--only", "foot-slide")
        assert "rotation-jump" in codes("out.glb")
        assert rigscope("fix", "in/faulty.glb", "-o", "out.glb", "--only", "scale-mirrored").status == 2

    @pytest.mark.parametrize(("model", "output"), [("in/faulty.glb", "in/faulty.glb"), ("in", "in/{name}.glb")])
    def test_the_source_is_never_written(self, rigscope, model, output):
        before = Path("in/faulty.glb").read_bytes()
        assert rigscope("fix", model, "-o", output, "--overwrite", "--jobs", "1").status == 1
        assert Path("in/faulty.glb").read_bytes() == before

    def test_a_folder_gives_a_file_and_a_record_for_each_model(self, rigscope):
        faulty, sound = json.loads(rigscope("fix", "in", "-o", "out", "--json", "--jobs", "1").out)["files"]
        assert [(one["code"], one["edit"]) for one in faulty["changes"]] == [("rotation-jump", "smooth-jumps:sway")]
        assert "scale-mirrored" in [one["code"] for one in faulty["not_repaired"]]
        assert (sound["changes"], sound["not_repaired"]) == ([], [])
        assert "rotation-jump" not in codes(faulty["output"])
        assert "faulty.glb: repaired rotation-jump" in rigscope("fix", "in", "-o", "out", "--jobs", "1").err

    def test_export_takes_edits(self, rigscope):
        rigscope(
            "export", "in/faulty.glb", "-o", "out.glb", "--edit", "smooth-jumps:sway", "--edit", "rename-clip:sway,a"
        )
        assert "rotation-jump" not in codes("out.glb")
        assert viewer.load("out.glb").clips[0].name == "a"
        assert (
            "no clip is named" in rigscope("export", "in/sound.glb", "-o", "x.glb", "--edit", "delete-clip:a").error()
        )
