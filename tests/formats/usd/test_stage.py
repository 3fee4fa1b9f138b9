"""USD stages written as text: their geometry, composition and files."""

import random
import zipfile

import numpy as np
import pytest

import viewer
from viewer.resources.dependencies import FileDependencies

Sdf = pytest.importorskip("pxr.Sdf")

QUADS = """
point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0), (2,0,0), (2,1,0)]
int[] faceVertexCounts = [4, 4]
int[] faceVertexIndices = [0,1,2,3, 1,4,5,2]
"""


def layer(path, body, head=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#usda 1.0\n(\ndefaultPrim = "A"\n{head}\n)\n{body}\n', "utf-8")
    return path


def prim(kind, name, body="", head=""):
    return f'def {kind} "{name}" (\n{head}\n) {{\n{body}\n}}\n'


def cube(size, name="A"):
    return prim("Cube", name, f"double size = {size}")


def referring(*paths):
    return "".join(prim("", f"R{index}", head=f"references = @{path}@") for index, path in enumerate(paths))


def triangles(model):
    return viewer.ModelInstance(model).triangles()


def codes(model):
    return {finding.code for finding in model.report.findings}


def test_primvars_of_every_interpolation_reach_their_corners(tmp_path):
    reds = {"uniform": [0.2, 0.4], "vertex": [0, 0.1, 0.2, 0.3, 0.4, 0.5], "faceVarying": np.arange(8) / 10}
    body = ""
    for kind, values in reds.items():
        colors = ", ".join(f"({red}, 0, 0)" for red in values)
        body += prim("Mesh", kind, f'{QUADS}color3f[] primvars:displayColor = [{colors}] (interpolation = "{kind}")')
    indexed = 'color3f[] primvars:displayColor = [(0.7,0,0), (0.9,0,0)] (interpolation = "uniform")\n'
    body += prim("Mesh", "indexed", f"{QUADS}{indexed}int[] primvars:displayColor:indices = [1, 0]")
    model = viewer.load(layer(tmp_path / "a.usda", body))
    on_the_seam = (model.vertices.positions == (1, 1, 0)).all(axis=1)
    assert model.vertices.colors[on_the_seam, 0] == pytest.approx([0.2, 0.4, 0.2, 0.2, 0.7, 0.7, 0.9], abs=0.003)


def test_holes_orientation_subsets_and_space(tmp_path):
    mesh = prim("Mesh", "A", f'{QUADS}int[] holeIndices = [0]\nuniform token orientation = "leftHanded"')
    model = viewer.load(layer(tmp_path / "a.usda", mesh, 'upAxis = "Z"'))
    a, b, c = triangles(model).transpose(1, 0, 2)
    assert np.cross(b - a, c - a) == pytest.approx(np.array([(0, 0, -1)] * 2))
    assert a[:, 0].min() >= 1
    assert (model.space.up, model.space.metres_per_unit) == ("+z", 0.01)
    subset = prim("GeomSubset", "S", 'uniform token familyName = "materialBind"\nint[] indices = [1]')
    model = viewer.load(layer(tmp_path / "b.usda", prim("Mesh", "A", QUADS + subset)))
    assert len(model.meshes[0].parts) == 2


@pytest.mark.parametrize(
    ("kind", "body", "reach", "volume"),
    [
        ("Cube", "double size = 3", (1.5, 1.5, 1.5), 27),
        ("Sphere", "double radius = 2", (2, 2, 2), 32 / 3 * np.pi),
        ("Cylinder", 'double height = 6\ntoken axis = "X"', (3, 1, 1), 6 * np.pi),
        ("Cone", 'double height = 6\ntoken axis = "Y"', (1, 3, 1), 2 * np.pi),
        ("Capsule", "double radius = 1\ndouble height = 2", (1, 1, 2), 10 / 3 * np.pi),
        ("Plane", 'double width = 4\ntoken axis = "Y"', (2, 0, 1), 0),
        ("Plane", 'double width = 4\ntoken axis = "X"', (0, 1, 2), 0),
    ],
)
def test_shapes_have_their_size_and_face_outwards(tmp_path, kind, body, reach, volume):
    corners = triangles(viewer.load(layer(tmp_path / "a.usda", prim(kind, "A", body))))
    assert corners.max((0, 1)) == pytest.approx(reach)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(volume, rel=0.03)


def test_what_is_hidden_unknown_or_broken_is_not_drawn(tmp_path):
    body = cube(2) + prim("Xform", "H", f'token visibility = "invisible"\n{cube(9)}')
    body += prim("Xform", "P", f'uniform token purpose = "proxy"\n{cube(9)}') + prim("BasisCurves", "C")
    body += prim("Mesh", "M", QUADS.replace("4,5,2", "4,50,2")) + prim("PhysicsScene", "S")
    model = viewer.load(layer(tmp_path / "a.usda", f'{body}class "K" {{\n{cube(9)}}}'))
    assert triangles(model).max() == 1
    assert codes(model) == {"geometry-unsupported", "part-dropped", "prim-ignored"}


@pytest.mark.parametrize("moving", [False, True])
def test_point_instancers_place_their_prototypes(tmp_path, moving):
    places = "[(10,0,0), (0,20,0), (0,0,30)]"
    positions = f".timeSamples = {{0: {places}, 24: [(50,0,0), (0,20,0), (0,0,30)]}}" if moving else f" = {places}"
    lifted = 'double3 xformOp:translate = (0,0,1)\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    body = f"point3f[] positions{positions}\nint[] protoIndices = [0,0,0]\nint64[] invisibleIds = [2]\n"
    body += 'float3[] scales = [(2,2,2), (1,1,1), (1,1,1)]\nrel prototypes = </A/P/B>\nover "P" {\n'
    model = viewer.load(layer(tmp_path / "a.usda", prim("PointInstancer", "A", f"{body}{prim('Cube', 'B', lifted)}}}")))
    assert triangles(model).max((0, 1)) == pytest.approx((12, 21, 4))
    if moving:
        instance = viewer.ModelInstance(model)
        instance.seek(0, 0.5)
        assert instance.triangles()[..., 0].max() == pytest.approx(32)


def test_sampled_points_play(tmp_path):
    samples = "{0: [(0,0,0), (1,0,0), (0,1,0)], 48: [(0,0,0), (5,0,0), (0,1,0)]}"
    body = f"point3f[] points.timeSamples = {samples}\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0,1,2]"
    instance = viewer.ModelInstance(viewer.load(layer(tmp_path / "a.usda", prim("Mesh", "A", body))))
    instance.seek(0, 0.5)
    assert instance.triangles().max() == pytest.approx(2)


def test_variants_are_entries_even_inside_shared_instances(tmp_path):
    sizes = 'variantSet "size" = {\n"small" {\ndouble size = 2\n}\n"big" {\ndouble size = 8\n}\n}'
    inner = prim("Cube", "B", sizes, 'variantSets = "size"\nvariants = {\nstring size = "small"\n}')
    layer(tmp_path / "b.usda", prim("Xform", "A", inner))
    path = layer(
        tmp_path / "a.usda", "".join(prim("", n, head="references = @b.usda@\ninstanceable = true") for n in "XY")
    )
    assert viewer.entries(path) == ["size=big", "size=small"]
    model = viewer.load(path)
    assert (len(model.meshes), len(triangles(model)), triangles(model).max()) == (1, 24, 1)
    assert set(np.abs(triangles(viewer.load(path, entry="/Y/B/size=big"))).flat) == {1, 4}
    assert np.abs(triangles(viewer.load(path, entry=0))).min() == 4
    with pytest.raises(viewer.ModelError, match="nearest: 'size=big'"):
        viewer.load(path, entry="size=bog")


@pytest.mark.parametrize("arc", ["sublayer", "references", "payload", "clips", "template"])
def test_a_layer_outside_is_read_only_once_allowed(tmp_path, arc):
    layer(tmp_path / "far" / "b.01.usda", prim("Cube", "A", "double size.timeSamples = {1: 8}"))
    name = "../far/b.01.usda"
    clips = 'clips = {{\ndictionary default = {{\nstring primPath = "/A"\n{}\n}}\n}}'.format
    template = "".join(f"double template{key} = 1\n" for key in ("StartTime", "EndTime", "Stride"))
    head = {
        "sublayer": "",
        "clips": clips(f"asset[] assetPaths = [@{name}@]\ndouble2[] active = [(1, 0)]"),
        "template": clips(f'{template}string templateAssetPath = "../far/b.##.usda"'),
    }.get(arc, f"{arc} = @{name}@")
    below = f"subLayers = [@{name}@]" if arc == "sublayer" else ""
    path = layer(
        tmp_path / "near" / "a.usda", prim("Cube", "A", head=head), f"{below}\nstartTimeCode = 1\nendTimeCode = 2"
    )
    refused = viewer.load(path)
    assert (triangles(refused).max(), codes(refused)) == (1, {"file-outside"})
    assert triangles(viewer.load(path, search_paths=[tmp_path / "far"])).max() == 4


def test_layers_are_dependencies_and_never_stale(tmp_path):
    layer(tmp_path / "sub" / "b.usda", prim("", "A", head="references = @./c.usda@"))
    layer(tmp_path / "c.usda", cube(100))
    layer(tmp_path / "sub" / "c.usda", cube(2))
    path = layer(tmp_path / "a.usda", referring("sub/b.usda", "gone.usda", "bad.usda"))
    layer(tmp_path / "bad.usda", "def {")
    with (dependencies := FileDependencies()).recording():
        first = viewer.load(path)
    assert (triangles(first).max(), codes(first) - {"composition-error"}) == (1, {"layer-missing", "layer-unreadable"})
    layer(tmp_path / "sub" / "c.usda", cube(20))
    assert dependencies.now() != dependencies.then()
    assert triangles(viewer.load(path)).max() == 10


def test_a_package_opens_alone_and_in_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.usdz", "w") as package:
        package.write(layer(tmp_path / "x", referring("geo/b.usda")), "a.usda")
        package.write(layer(tmp_path / "x", prim("", "A", head="references = @../c.usda@")), "geo/b.usda")
        package.write(layer(tmp_path / "x", cube(6)), "c.usda")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(tmp_path / "a.usdz", "props/a.usdz")
        archive.write(layer(tmp_path / "x", referring("../props/a.usdz[geo/b.usda]")), "shots/s.usda")
    assert triangles(viewer.load(tmp_path / "a.usdz")).max() == 3
    assert triangles(viewer.load(tmp_path / "all.zip", entry="shots/s.usda")).max() == 3


def test_a_bomb_of_references_is_refused_unopened(tmp_path):
    body = cube(1, "L0")
    for level in range(1, 12):
        body += prim(
            "Xform", f"L{level}", "".join(prim("", n, head=f"references = </L{level - 1}>") for n in "abcdefgh")
        )
    with pytest.raises(viewer.ModelError, match="limit of 1,000,000 on nodes"):
        viewer.load(layer(tmp_path / "a.usda", body))


def test_a_damaged_crate_is_one_quiet_error(tmp_path, capfd):
    path = tmp_path / "a.usdc"
    Sdf.Layer.FindOrOpen(str(layer(tmp_path / "a.usda", prim("Mesh", "A", QUADS)))).Export(str(path))
    whole = path.read_bytes()
    assert len(triangles(viewer.load(path))) == 4
    for length in random.Random(0).sample(range(8, len(whole) - 8), 2):
        path.write_bytes(whole[:length])
        with pytest.raises(viewer.ModelError, match="cut short or damaged") as caught:
            viewer.load(path)
        assert "rigscope-" not in str(caught.value)
    assert capfd.readouterr() == ("", "")
