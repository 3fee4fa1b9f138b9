import zipfile

import pytest

import viewer
from tests.support.quake import md2, write
from viewer.loading import load_definitions
from viewer.model import Report

IMP = 'Model { ID = "imp"; Sub { File = "a.md2"; Skin file = "gone.png" } }\n'


def messages(model, code):
    return [place.message for finding in model.report.findings if finding.code == code for place in finding.places]


@pytest.mark.parametrize(("path", "count"), [("../y.ded", 1), ("../y*.ded", 1), ("../../../../z.ded", 0)])
def test_a_loose_file_includes_within_its_pack_only(tmp_path, path, count):
    files = {"p/Defs/jDoom/Auto/x.ded": f'Include "{path}"', "p/Defs/jDoom/y.ded": IMP, "z.ded": IMP}
    assert len(load_definitions(write(tmp_path, files), None, [], Report()).models) == count


def test_a_pack_needs_no_entry_and_reads_each_file_once(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.pk3", "w") as archive:
        archive.writestr("Defs/jDoom/Auto/a.ded", 'Model { ID = "a" } Include "b.ded"')
        for name in ("Auto/b", "Auto/c", "unused"):
            archive.writestr(f"Defs/jDoom/{name}.ded", f'Model {{ ID = "{name[-1]}" }}')
    assert [model.id for model in load_definitions(tmp_path / "p.pk3", None, [], Report()).models] == ["a", "b", "c"]


def test_guessed_folders_are_searched_but_not_listed(tmp_path):
    model = viewer.load(write(tmp_path, {"one/two/x.ded": IMP, "Models/a.md2": md2()}))
    assert f"found in {tmp_path / 'one/two'};" in messages(model, "texture-missing")[0]
    assert model.entry_kind == "actor"


def test_the_home_folder_is_no_pack(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(viewer.ModelError, match="not found"):
        viewer.load(write(tmp_path, {"one/x.ded": IMP, "a.md2": md2()}))


def test_what_is_not_shown_is_named(tmp_path):
    text = IMP.replace("Sub {", "Flags = movyaw; Shadow radius = 9; Sub {")
    said = messages(viewer.load(write(tmp_path, {"x.ded": text, "a.md2": md2()})), "definition-ignored")
    assert [message.partition(" is not")[0] for message in said] == ["the flag movyaw", "Shadow radius"]


@pytest.mark.parametrize(
    ("sub", "named"),
    [
        ("Flags = ptoffsub1 | noptc", "the flag ptoffsub1"),
        ("Flags = mine", "the flag 0x40000000"),
        ("Blending mode = mine", "a Blending mode that is not the engine's"),
    ],
)
def test_rare_and_made_up_flags_are_named(tmp_path, sub, named):
    flags = 'Flag { ID = "df_mine"; Value = 0x40000000 } Flag { ID = "bm_mine"; Value = 9 }'
    model = viewer.load(write(tmp_path, {"x.ded": flags + IMP.replace("Sub {", f"Sub {{ {sub};"), "a.md2": md2()}))
    assert [message.partition(" is not shown")[0] for message in messages(model, "definition-ignored")] == [named]
