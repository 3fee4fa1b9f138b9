"""Text files short enough to read whole, each with one oddity."""

import pytest

import viewer

ROOT = "HIERARCHY\nROOT hips\n{\nOFFSET 0 1 0\n%s\n}\nMOTION\n"
PLY = "ply\nformat ascii 1.0\nelement vertex 3\n%selement face %d\nproperty list uchar int vertex_indices\nend_header\n"


def ply(names="x y z", more="", faces=("3 0 1 2",)):
    header = PLY % ("".join(f"property float {name}\n" for name in names.split()), len(faces))
    return header + "\n".join([*(f"{corner} {more}" for corner in ("0 0 0", "1 0 0", "0 1 0")), *faces]) + "\n"


@pytest.fixture
def load(tmp_path):
    def run(name, text):
        (tmp_path / name).write_text(text)
        return viewer.load(tmp_path / name)

    return run


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.bvh", "HIERARCHY\nROOT hips\n{\n}\nOFFSET 0 0 0\nMOTION\n", "outside any joint"),
        ("a.bvh", ROOT % "SPIN 3", "'SPIN' starts no whole statement"),
        ("a.bvh", ROOT % "CHANNELS 1 Xrotation" + "Frames: some\n", "'Frame Time:' with a number"),
        ("a.ply", ply("u v w"), "no vertices with x, y and z"),
        ("a.ply", ply().replace("property float x", "property float"), "property float"),
    ],
)
def test_the_cause_is_named(load, name, text, cause):
    with pytest.raises(viewer.ModelError, match=cause):
        load(name, text)


@pytest.mark.parametrize(("channels", "frames"), [("CHANNELS 0", 2), ("CHANNELS 1 Xrotation", 0)])
def test_a_bvh_without_values_is_a_skeleton(load, channels, frames):
    model = load("a.bvh", ROOT % channels + f"Frames: {frames}\nFrame Time: 0.1\n")
    assert ([node.name for node in model.nodes], len(model.clips)) == (["hips"], 0)


def test_a_ply_face_with_two_corners_is_left_out(load):
    model = load("a.ply", ply(faces=("3 0 1 2", "2 0 1")))
    assert len(model.indices) == 3
    assert "faces-dropped" in {finding.code for finding in model.report.findings}


def test_ply_normals_that_are_all_zero_are_none(load):
    assert "normals" not in load("a.ply", ply("x y z nx ny nz", "0 0 0")).blocks[0].streams


@pytest.mark.parametrize(("names", "values"), [("red green blue", "0.5 0.5 0.5"), ("f_dc_0 f_dc_1 f_dc_2", "0 0 0")])
def test_ply_colours_as_fractions_and_as_harmonics(load, names, values):
    linear = ((0.5 + 0.055) / 1.055) ** 2.4
    assert load("a.ply", ply(f"x y z {names}", values)).vertices.colors[0, :3] == pytest.approx([linear] * 3, abs=1e-3)


def test_a_ply_with_alpha_is_blended(load):
    model = load("a.ply", ply("x y z red green blue alpha", "1 1 1 0.5"))
    assert model.materials[model.placements[0].mesh.parts[0].material].alpha_mode == "blend"
