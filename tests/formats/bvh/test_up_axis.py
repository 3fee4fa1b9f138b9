import numpy as np
import pytest

import viewer
from tests.support import mocap

Y_RIG = mocap.joints()
Z_RIG = [(name, parent, (x, -z, y)) for name, parent, (x, y, z) in Y_RIG]
# Y-up, and far longer in Z than it is tall.
FISH = [("Body", None, (0, 0, 0)), ("Head", "Body", (0, 0, 70)), ("Tail", "Body", (0, 0, -95))]
ALONG = np.linspace(0, 300, 20)


def take(path, rig, place, tipped=0, newline="\n"):
    """The root is at `place`, and turned about X by `tipped` degrees. Each number is one, or one for each frame."""

    def block(name, parent, offset):
        children = "".join(block(*joint) for joint in rig if joint[1] == name)
        channels = "0" if parent else "4 Xposition Yposition Zposition Xrotation"
        keyword = "JOINT" if parent else "ROOT"
        return f"{keyword} {name}\n{{\nOFFSET {' '.join(map(str, offset))}\nCHANNELS {channels}\n{children}}}\n"

    rows = np.column_stack(np.broadcast_arrays(*place, tipped, ALONG)[:4])
    lines = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    path.write_text(f"HIERARCHY\n{block(*rig[0])}MOTION\nFrames: 20\nFrame Time: 0.1\n{lines}", newline=newline)
    return path


@pytest.mark.parametrize(
    ("rig", "place", "tipped", "up"),
    [
        pytest.param(Z_RIG, (0, ALONG, 95), 0, "+z", id="walks"),
        pytest.param(Z_RIG, (0, 0, 95), 0, "+z", id="stands at the origin"),
        pytest.param(Z_RIG, (0, 0, 95 * (ALONG > 0)), 0, "+z", id="starts with a row of zeros"),
        pytest.param(Z_RIG, (0, 0, np.where(ALONG < 50, 95, 10)), 90 * (ALONG >= 50), "+z", id="lies down"),
        pytest.param(Y_RIG, (0, 95, 95), 0, "+y", id="stands"),
        pytest.param(Y_RIG, (0, 10, 95), 90, "+y", id="lies with its feet at z = 0"),
        pytest.param(Y_RIG, (0, 60, 95), 90, "+y", id="lies so on a bench"),
        pytest.param(Y_RIG, (0, 95 + ALONG, 5), 0, "+y", id="climbs a wall at z = 0"),
        pytest.param(Z_RIG, (0, 95, 95), -90, "+y", id="is stood up by its root"),
        pytest.param(Z_RIG, (0, 15, 95), 0, "+y", id="lies as it rests"),
        pytest.param(Z_RIG, (0, 95 + ALONG, 5), -90, "+y", id="is stood up and climbs"),
        pytest.param(FISH, (0, 80, 95), 0, "+y", id="swims"),
    ],
)
def test_only_a_take_that_plainly_stands_along_z_is_turned(tmp_path, rig, place, tipped, up):
    assert viewer.load(take(tmp_path / "take.bvh", rig, place, tipped)).space.up == up


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_its_numbers_stay_in_the_files_axes(tmp_path, newline):
    model = viewer.load(take(tmp_path / "take.bvh", Z_RIG, (0, ALONG, 95), newline=newline))
    instance = viewer.ModelInstance(model)
    instance.seek(0, model.clips[0].duration)
    assert model.space == viewer.Space("+z", "-y")
    assert instance.node_positions()[model.nodes["Head"].index] == pytest.approx((0, 300, 157))


def test_a_y_up_figure_that_borrows_it_stays_upright(tmp_path):
    lender = take(tmp_path / "walk.bvh", Z_RIG, (0, -ALONG, 95))
    instance = viewer.ModelInstance(viewer.load(take(tmp_path / "own.bvh", Y_RIG, (0, 95, 0)), clips_from=[lender]))
    instance.seek("walk", 1.9)
    assert instance.node_positions()[instance.model.nodes["Head"].index] == pytest.approx((0, 157, 300), abs=0.5)
