"""Normal maps and their tangents. Each picture is held to that of plain normals, worked out by hand."""

import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL.Image import fromarray

import viewer
from tests.support.scenes import BACK, CORNERS, FRONT, INDICES, NORMALS, UVS, middle, square
from viewer import Geometry, Image, Material, ModelBuilder, ModelInstance, MorphTarget, Primitive, Sway, Texture
from viewer.maths.normal_maps import as_xyz

BUMP = np.array([0.48, 0.6, 0.64])
X, Y, Z = 189, 204, 209
ALONG_X = np.tile((1.0, 0, 0, 1), (4, 1))
QUARTER_TURN = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
TURNING = CORNERS @ QUARTER_TURN - CORNERS
TWO_CHANNELS = {
    "BC5": (X, Y, 0, 255),
    "signed BC5": (X, Y, 128, 255),
    "RG through JPEG": (X, Y, 5, 255),
    "DXT5nm": (255, Y, 0, X),
    "DXT5nm of Unity": (255, Y, Y, X),
    "RRRG": (X, X, X, Y),
    "RXGB": (0, Y, Z, X),
}


def picture(*texels):
    return np.array([texels], np.uint8)


def bumpy(texel=(X, Y, Z, 255), uv_set=0, **fields):
    return Material(textures={"normal": Texture(Image("bumps", picture(texel)), uv_set)}, **fields)


def lit_as(renderer, normal, camera=FRONT):
    plain = square(Material(double_sided=True), normals=np.tile(normal, (4, 1)))
    return middle(renderer.render(plain, camera))


@pytest.fixture
def assert_lit(renderer, tmp_path):
    """Both the model and its export, which must also be no change."""

    def check(instance, *normals, camera=FRONT):
        viewer.export_glb(instance.model, tmp_path / "out.glb")
        exported = viewer.load(tmp_path / "out.glb")
        assert not viewer.diff(instance.model, exported).changes
        for shown in (instance, ModelInstance(exported)):
            pixels = renderer.render(shown, camera)
            height, width = pixels.shape[:2]
            columns = [width // 2] if len(normals) == 1 else [width // 2 - 2, width // 2 + 1]
            for normal, column in zip(normals, columns, strict=True):
                assert_allclose(pixels[height // 2, column], lit_as(renderer, normal, camera), atol=3)
        return exported

    return check


@pytest.mark.parametrize("texel", TWO_CHANNELS.values(), ids=TWO_CHANNELS)
def test_a_two_channel_map_gets_its_z(assert_lit, texel):
    exported = assert_lit(square(bumpy(texel), normals=NORMALS), BUMP)
    assert_allclose(exported.images[0].pixels()[0, 0], (X, Y, Z, 255), atol=1)


@pytest.mark.parametrize(
    "texels",
    [
        [(X, Y, Z, 255)],
        [(X, Y, Z, 100)],  # with heights or gloss in alpha
        [(X, Y, 255, 255)],  # not of unit length
        [(128, 128, 255, 255), (0, 0, 0, 0)],  # on a clear background
        [(128, 128, 0, 255), (128, 128, 255, 255)],  # of object space
        [(3, 3, 3, 255), (9, 9, 9, 255)],  # heights
        [(120, 120, 120, 255), (136, 136, 136, 255), (128, 128, 128, 0)],
    ],
)
def test_other_pictures_are_left_alone(texels):
    pixels = picture(*texels)
    assert as_xyz(pixels) is pixels


@pytest.mark.parametrize("layout", ["xxxy", "yyyx"])
def test_the_slopes_tell_which_of_grey_and_alpha_is_x(layout):
    up, across = np.mgrid[1:-1:32j, -1:1:32j] / 2  # a dome
    levels = {"x": np.rint(127.5 + 127.5 * across), "y": np.rint(127.5 + 127.5 * up)}
    completed = as_xyz(np.dstack([levels[axis] for axis in layout]).astype(np.uint8))
    assert_allclose(completed[..., :2], np.dstack([levels["x"], levels["y"]]))


@pytest.mark.parametrize("statement", ["norm", "map_Bump"])
@pytest.mark.parametrize("name", ["n.dds", "n.png"])
def test_two_channel_files_of_an_obj(tmp_path, statement, name):
    header = struct.pack("<4sIIII56xII4s40x", b"DDS ", 124, 0x1007, 4, 4, 32, 4, b"ATI2")
    (tmp_path / "n.dds").write_bytes(header + struct.pack("B7xB7x", X, Y))
    fromarray(picture((X, Y, 0))).save(tmp_path / "n.png")
    (tmp_path / "m.mtl").write_text(f"newmtl a\n{statement} {name}\n")
    corners = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0.5 1\n"
    (tmp_path / "m.obj").write_text(f"mtllib m.mtl\nusemtl a\n{corners}f 1/1 2/2 3/3\n")
    viewer.export_glb(viewer.load(tmp_path / "m.obj"), tmp_path / "m.glb")
    assert_allclose(viewer.load(tmp_path / "m.glb").images[0].pixels()[0, 0], (X, Y, Z, 255), atol=1)


def mirrored(joints=0, **streams):
    """Two halves that share the vertices at x = 0. The right one shows the picture mirrored."""
    positions = np.array([(x, y, 0.0) for x in (-1, 0, 1) for y in (-1, 1)])
    uvs = np.column_stack([1 - np.abs(positions[:, 0]), (1 - positions[:, 1]) / 2])
    builder = ModelBuilder()
    node = {}
    if joints:  # each half has 64 at most, and the whole has more
        node["skin"] = builder.add_skin("skin", [builder.add_node(f"joint {n}") for n in range(joints)])
        streams |= {"joints": np.arange(joints).reshape(6, -1), "weights": np.ones((6, joints // 6))}
    geometry = Geometry(positions, [(0, 0, 1)] * 6, uvs=[uvs], **streams)
    faces = Primitive(geometry, [0, 2, 3, 0, 3, 1, 2, 4, 5, 2, 5, 3], builder.add_material(bumpy()))
    weights = [1] if "morphs" in streams else None
    builder.add_node("halves", mesh=builder.add_mesh("halves", [faces]), weights=weights, **node)
    return ModelInstance(builder.build())


@pytest.mark.parametrize("more", [{}, {"joints": 96}, {"morphs": [MorphTarget(np.tile((0, 0, 0.1), (6, 1)))]}])
def test_each_side_of_a_mirrored_seam_has_its_own_tangents(assert_lit, more):
    instance = mirrored(**more)
    assert_lit(instance, BUMP, BUMP * (-1, 1, 1))
    (block,) = instance.model.blocks
    assert block.source_count == 6
    assert_allclose(*(instance.model.vertices.positions[rows] for rows in (block.source_rows(), block.rows)))


def test_both_sides_of_a_seam_sway_alike():
    (block,) = mirrored(sway=Sway(np.arange(6.0), 1)).model.blocks
    assert block.sway.constraints.tolist() == [0, 1, 2, 3, 4, 5, 2, 3]


@pytest.mark.parametrize(
    ("streams", "turn"),
    [
        ({"morphs": [MorphTarget(TURNING)]}, QUARTER_TURN),
        ({"morphs": [MorphTarget(uvs=1 - 2 * UVS)]}, np.diag([-1, -1, 1])),
        ({"morphs": [MorphTarget(TURNING, tangents=[(-1, 1, 0)] * 4)], "tangents": ALONG_X}, QUARTER_TURN),
        ({"morphs": [MorphTarget(TURNING)], "tangents": ALONG_X}, np.eye(3)),  # as glTF says
        ({"morphs": [MorphTarget(TURNING)], "tangents": ALONG_X, "tangents_follow": True}, QUARTER_TURN),
    ],
    ids=["generated", "by UVs", "given", "given as still", "following"],
)
def test_a_morph_turns_tangents(assert_lit, streams, turn):
    assert_lit(square(bumpy(), normals=NORMALS, node={"weights": [1]}, **streams), BUMP @ turn)


def test_a_morph_turns_the_tangents_of_neighbours_too():
    lift = MorphTarget([(0, 1, 0)], vertices=[1])
    model = square(bumpy(), normals=NORMALS, morphs=[lift]).model
    baked = square(bumpy(), normals=NORMALS, positions=CORNERS + np.outer([0, 1, 0, 0], (0, 1, 0))).model
    (target,) = model.blocks[0].morphs
    assert target.vertices.tolist() == [0, 1, 2]
    assert_allclose(model.vertices.tangents[:3, :3] + target.tangents, baked.vertices.tangents[:3, :3], atol=1e-6)


def test_a_mesh_without_a_normal_map_has_no_morph_tangents():
    assert square(normals=NORMALS, morphs=[MorphTarget(TURNING)]).model.blocks[0].morphs[0].tangents is None


def test_a_cnj_keeps_its_morph_tangents(tmp_path):
    (tmp_path / "v.bin").write_bytes(np.hstack([CORNERS, NORMALS, ALONG_X, UVS]).astype("<f4").tobytes())
    (tmp_path / "i.bin").write_bytes(INDICES.astype("<u2").tobytes())
    target = struct.pack("<2i12fi", 1, 4, *TURNING.ravel(), 0)
    (tmp_path / "t.bin").write_bytes(target + struct.pack("<4s3i12f", b"MTAN", 1, 1, 1, *(-1, 1, 0) * 4))
    mesh = {"vertices": "v.bin", "indices": "i.bin", "vertexStride": 48, "morphTargets": "t.bin"}
    (tmp_path / "m.cnj").write_text(json.dumps({"cnjVersion": 2, "type": "Model", "meshes": [mesh]}))
    assert viewer.load(tmp_path / "m.cnj").blocks[0].morphs[0].tangents.tolist() == [[-1, 1, 0]] * 4


@pytest.mark.parametrize(
    ("streams", "normal"),
    [
        ({}, BUMP),
        ({"uvs": [UVS * (-1, 1)]}, BUMP * (-1, 1, 1)),
        ({"uvs": [UVS * (1, -1)]}, BUMP * (1, -1, 1)),
        ({"uvs": [UVS * 0]}, (0, 0, 1)),
        ({"node": {"scale": (-1, 1, 1)}}, BUMP * (-1, 1, 1)),
        ({"morphs": [MorphTarget(TURNING)], "node": {"weights": [1]}}, BUMP @ QUARTER_TURN),
    ],
)
def test_a_mesh_without_normals_has_its_faces_tangents(assert_lit, streams, normal):
    assert_lit(square(bumpy(), **streams), normal)


def test_flat_faces_follow_the_second_uvs_and_are_dented_from_behind(assert_lit):
    assert_lit(square(bumpy(uv_set=1, double_sided=True), uvs=[-UVS, UVS]), BUMP, camera=BACK)
