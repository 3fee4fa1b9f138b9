import json

import pytest

from tests.support.strider import write_strider


@pytest.fixture
def pair(tmp_path):
    old, new = write_strider(tmp_path), tmp_path / "new.bvh"
    new.write_text(old.read_text().replace("\n10 2 0", "\n10 2.5 0"))
    return old, new


def test_equal_files_exit_0(rigscope, gltf):
    status, out, _ = rigscope("diff", gltf(), gltf("copy.gltf"))
    assert (status, out.startswith("No differences")) == (0, True)


def test_json_gives_the_bone_and_time(rigscope, pair):
    status, out, _ = rigscope("diff", *pair, "--json")
    largest = json.loads(out)["largest"]
    assert (status, largest["bone"]) == (1, "Hips")
    assert (largest["time"], largest["distance"]) == pytest.approx((0.5, 0.5), abs=1e-4)


def test_a_clip_can_be_singled_out(rigscope, gltf):
    old = gltf()
    new = gltf("new.gltf", animations=json.loads(old.read_text())["animations"][:1])
    assert rigscope("diff", old, new, "--clip", "Tip").status == 0
    assert "clip-removed" in rigscope("diff", old, new, "--clip", "Hold").out


@pytest.mark.parametrize("words", [["gone.glb"], ["rig.gltf", "--clip", "Nope"], ["rig.gltf", "--tolerance=-1"]])
def test_it_exits_2_when_it_cannot_tell(rigscope, gltf, words):
    status, out, err = rigscope("diff", gltf(), *words)
    assert (status, out, "unexpected" in err) == (2, "", False)


def test_the_text_gives_a_row_for_each_change_and_the_largest(rigscope, gltf):
    nodes = json.loads(gltf().read_text())["nodes"]
    nodes[3] |= {"translation": [0, -1.5, 0], "scale": [2, 2, 2]}
    status, out, _ = rigscope("diff", gltf(animations=None), gltf("new.gltf", animations=None, nodes=nodes))
    assert status == 1
    assert out.splitlines()[1:] == [
        "  rest-changed  Tail  moved 0.5 m, scaled by 50.00%",
        "Largest difference in pose: 0.5 m and 0.0°, scaled by 50.0%, Tail, at rest",
    ]
