"""Numbers that are easily lost: map coordinates, keys before time 0, and joints that were compressed as floats."""

import struct

import DracoPy
import numpy as np
import pytest

import viewer
from tests.support import collada, fbx, props
from tests.support.gltf import arm, triangle
from viewer.animation.queries import bind_matrices
from viewer.model import Geometry, MorphTarget, Primitive, Track
from viewer.model.clips import Event

# 32-bit floats are 0.5 apart at this northing.
PLACE = np.array([500_000.123, 5_400_000.456, 100.789])
CORNERS = PLACE + np.array([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)])


def rows(word, corners):
    return "".join(f"{word}{x} {y} {z}\n" for x, y, z in corners.tolist())


def obj(corners):
    return f"{rows('v ', corners)}f 1 2 3\n".encode()


def ply(encoding, kind, body):
    axes = "".join(f"property {kind} {axis}\n" for axis in "xyz")
    faces = "element face 1\nproperty list uchar uchar vertex_indices\n"
    return f"ply\nformat {encoding} 1.0\nelement vertex 3\n{axes}{faces}end_header\n".encode() + body


def stl(corners):
    return f"solid a\nfacet normal 0 0 1\nouter loop\n{rows('vertex ', corners)}endloop\nendfacet\nendsolid\n".encode()


def fbx_scene(corners):
    scene = fbx.Scene()
    data = fbx.rec("Vertices", corners), fbx.rec("PolygonVertexIndex", np.int32([0, 1, ~2]))
    scene.add("Geometry", "scan", "Mesh", *data, to=scene.add("Model", "scan", "Mesh", to=scene.root))
    return scene.binary()


def ase(corners):
    text = props.ase().replace("*MESH_FACE 1: A: 0 B: 2 C: 3 *MESH_SMOOTHING *MESH_MTLID 3", "")
    for number, old in enumerate(("5 0 0", "6 0 0", "6 1 0")):
        text = text.replace(f"VERTEX {number} {old}", rows(f"VERTEX {number} ", corners[[number]]))
    return text.encode()


WRITERS = {
    "scan.obj": obj,
    "text.ply": lambda corners: ply("ascii", "float", f"{rows('', corners)}3 0 1 2\n".encode()),
    "binary.ply": lambda corners: ply("binary_big_endian", "double", struct.pack(">9d4B", *corners.flat, 3, 0, 1, 2)),
    "scan.stl": stl,
    "scan.fbx": fbx_scene,
    "scan.dae": lambda corners: collada.document(shapes=collada.geometry(points=corners.ravel().tolist())).encode(),
    "scan.ase": ase,
}


@pytest.fixture
def opened(tmp_path):
    def write_and_load(name, data):
        (tmp_path / name).write_bytes(data)
        return viewer.load(tmp_path / name)

    return write_and_load


def drawn(model):
    return viewer.ModelInstance(model).triangles()[0]


@pytest.mark.parametrize("name", WRITERS)
def test_map_coordinates_keep_their_millimetres(opened, tmp_path, name):
    model = opened(name, WRITERS[name](CORNERS))
    assert np.abs(drawn(model) - CORNERS).max() < 1e-6
    viewer.export_glb(model, tmp_path / "out.glb")
    exported = viewer.load(tmp_path / "out.glb")
    turn = model.space.conversion_to(exported.space)[:3, :3]
    assert np.abs(np.sort(drawn(exported), axis=0) - np.sort(CORNERS @ turn, axis=0)).max() < 1e-6
    assert not [change for change in viewer.diff(model, exported).changes if "material" not in change.kind]


def test_the_files_node_still_answers_for_the_mesh(opened):
    instance = viewer.ModelInstance(opened("scan.obj", obj(CORNERS)))
    assert np.abs(instance.vertices("scan") - CORNERS).max() < 1e-6
    instance.set_visible("scan", False)
    assert not len(instance.triangles())


@pytest.mark.parametrize(("move", "count"), [([(0, 0, 0), (0, 0.002, 0), (0, 0, 0)], 1), ([(0, 1, 0)] * 3, 3)])
def test_a_diff_at_map_coordinates_measures_the_move(opened, move, count):
    (change,) = viewer.diff(opened("scan.obj", obj(CORNERS)), opened("scan.obj", obj(CORNERS + move))).changes
    assert change.detail.startswith(f"{count} vert")
    assert change.value == pytest.approx(np.max(move), abs=1e-6)


def test_a_far_mesh_turns_morphs_and_hides_with_its_node():
    builder = viewer.ModelBuilder()
    geometry = Geometry(CORNERS, morphs=[MorphTarget([(0, 0, 1)] * 3)])
    node = builder.add_node("scan", mesh=builder.add_mesh("scan", [Primitive(geometry)]))
    tracks = [Track(node, "rotation", [0], [(0, 0, 1, 0)]), Track(node, "weights", [0], [[1]])]
    builder.add_clip("clip", [*tracks, Track(node, "visible", [0, 1], [1, 0], "step")])
    instance = viewer.ModelInstance(builder.build())
    instance.seek(0, 0)
    assert np.abs(instance.triangles()[0] - (CORNERS * (-1, -1, 1) + (0, 0, 1))).max() < 1e-6
    instance.seek(0, 1)
    assert not len(instance.triangles())


@pytest.mark.parametrize("binds", [None, [np.eye(4) - np.outer((0, 0, 0, 1), (*PLACE, 0))]])
def test_a_far_mesh_follows_its_skin(binds):
    builder = viewer.ModelBuilder()
    joint = builder.add_node("joint", translation=PLACE)
    mesh = builder.add_mesh("scan", [Primitive(Geometry(CORNERS, joints=[[0]] * 3, weights=[[1]] * 3))])
    builder.add_node("scan", mesh=mesh, skin=builder.add_skin("skin", [joint], binds))
    instance = viewer.ModelInstance(builder.build())
    instance.override("joint", scale=(2, 2, 2))
    assert np.abs(instance.triangles()[0] - (2 * CORNERS - PLACE)).max() < 1e-6
    assert np.abs(bind_matrices(instance.model)[joint, 3, :3] - PLACE).max() < 1e-6


def test_stray_points_do_not_spoil_a_scan(opened):
    points = np.vstack([np.zeros(3), PLACE + np.random.default_rng(1).random((99, 3))])
    model = opened("cloud.obj", rows("v ", points).encode())
    assert np.abs(viewer.ModelInstance(model).vertices(model.placements[0].node) - points)[1:].max() < 1e-6


def test_a_mesh_near_the_origin_gains_no_node(opened):
    assert len(opened("near.obj", obj(CORNERS - PLACE + 100.1)).nodes) == 1


def early_gltf(clips):
    gltf = triangle()
    for _ in range(clips):
        gltf.clip("early", 0, "translation", [-1, 0, 1], [(0, 0, 0), (4, 0, 0), (6, 0, 0)])
    return gltf.glb()


def early_collada():
    library = f"<library_animations>{collada.animation('n/t.X', [-1, 0, 1], [0, 4, 6])}</library_animations>"
    node = '<node id="n"><translate sid="t">0 0 0</translate><instance_geometry url="#g"/></node>'
    return collada.document(node, library).encode()


@pytest.mark.parametrize("data", [early_gltf(1), early_gltf(300), early_collada()], ids=["glTF", "many", "COLLADA"])
def test_keys_before_time_0_are_played(opened, data):
    model = opened("early.bin", data)
    clip, instance = model.clips[len(model.clips) - 1], viewer.ModelInstance(model)
    assert (clip.duration, clip.first_frame) == (2, -30)
    instance.seek(clip, 0.5)
    assert instance.node_positions()[:, 0].max() == pytest.approx(2)


def test_events_stay_with_keys_before_time_0():
    builder = viewer.ModelBuilder()
    track = Track(builder.add_node("node"), "translation", [-2, -1], np.eye(3)[:2])
    builder.add_clip("early", [track], fps=10, events=[Event(-1.5, "step")])
    clip = builder.build().clips[0]
    assert (clip.duration, clip.first_frame, clip.events) == (1, -20, (Event(0.5, "step"),))


def test_draco_joints_stored_as_lossy_floats(opened):
    gltf = arm()
    joints = np.float32([(0.2, 0, 0, 0), (0.8, 0, 0, 0), (-0.01, 0, 0, 0)])
    corners = np.float32([(0, 0, 0), (2, 0, 0), (0, 1, 0)])
    data = DracoPy.encode(corners, np.array([[0, 1, 2]]), preserve_order=True, generic_attributes={7: joints})
    ids = {each["data"].shape[1]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    packing = {"bufferView": gltf.view(data), "attributes": {"POSITION": ids[3], "JOINTS_0": ids[4]}}
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packing}
    instance = viewer.ModelInstance(opened("arm.glb", gltf.glb()))
    instance.seek("bend", 1)
    assert instance.vertices("sleeve") == pytest.approx(np.array([(0, 0, 0), (1, 1, 0), (0, 1, 0)]), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.obj", b"# Blender 4.2\n# www.blender.org\n", "no vertices"),
        ("a.obj", b"o Cube\r\ns off\r\n", "no vertices"),
        ("a.obj", b"\n", "no vertices"),
        ("a.stl", b"Exported".ljust(84, b"\0"), "no facets"),
        ("a.stl", b"solid".ljust(80) + bytes(4), "no facets"),
        ("a.stl", b"solid part\n", "no facets"),
        ("a.obj", b"\x64\x86\x03\0compiled code", "known format"),
        ("a.txt", b"# notes\n", "known format"),
    ],
)
def test_an_empty_model_is_called_empty(opened, name, data, cause):
    with pytest.raises(viewer.ModelError, match=cause):
        opened(name, data)
