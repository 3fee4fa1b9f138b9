import itertools

import numpy as np
import pytest

import viewer
from tests.support.fbx import TICKS_PER_SECOND, Scene, rec
from viewer.analysis.curves import node_curves
from viewer.formats.fbx.transforms import from_degrees, to_degrees

ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")
STEP, STEP_NEXT, LINEAR, USER, AUTO, FLAT_AUTO, TCB = 0x2, 0x102, 0x4, 0x408, 0x2108, 0x6108, 0x208


@pytest.fixture(params=["binary", "text"])
def opened(request, tmp_path):
    def load(scene):
        path = tmp_path / "scene.fbx"
        path.write_bytes(getattr(scene, request.param)())
        return viewer.load(path)

    return load


def moved(offset):
    matrix = np.eye(4)
    matrix[3, :3] = offset
    return matrix


def turned(degrees, order="xyz"):
    product = np.eye(4)
    for axis in map("xyz".index, order):
        matrix, angle, b, c = np.eye(4), np.radians(degrees[axis]), (axis + 1) % 3, (axis + 2) % 3
        matrix[[b, b, c, c], [b, c, b, c]] = np.cos(angle), np.sin(angle), -np.sin(angle), np.cos(angle)
        product = product @ matrix
    return product


def ticks(seconds):
    return round(seconds * TICKS_PER_SECOND)


def take(scene, name="take", start=0, stop=2):
    scene.settings["TimeMode"] = 11  # 24 frames a second
    stack = scene.add("AnimationStack", name, values={"LocalStart": ticks(start), "LocalStop": ticks(stop)})
    return stack, scene.add("AnimationLayer", "base", to=stack)


def animate(scene, layer, model, name, keys, flags=LINEAR, data=(0, 0, 0, 0), axis="X", extra=()):
    node = scene.add("AnimationCurveNode", name, to=layer)
    scene.connect(node, model, name)
    arrays = (
        rec("KeyTime", np.int64([ticks(time) for time in keys])),
        rec("KeyValueFloat", np.float32(list(keys.values()))),
        rec("KeyAttrFlags", np.int32([flags])),
        rec("KeyAttrDataFloat", np.float32(data)),
        rec("KeyAttrRefCount", np.int32([len(keys)])),
    )
    scene.add("AnimationCurve", "", "", *arrays, *extra, to=node, on=f"d|{axis}")


def posed(model, time, clip="take"):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, time)
    return instance


def codes(model):
    model.prepare()
    return {finding.code for finding in model.report.findings}


@pytest.mark.parametrize("order", ORDERS)
def test_the_whole_chain_is_one_node(opened, order):
    names = "Lcl Translation,Lcl Rotation,Lcl Scaling,PreRotation,PostRotation"
    names += ",RotationPivot,RotationOffset,ScalingPivot,ScalingOffset"
    numbers = np.random.default_rng(3).uniform(1, 70, (9, 3))
    t, r, s, pre, post, pivot, offset, scale_pivot, scale_offset = numbers
    scene = Scene()
    values = dict(zip(names.split(","), numbers.tolist(), strict=True))
    scene.quad(values={**values, "RotationActive": 1, "RotationOrder": ORDERS.index(order)})
    model = opened(scene)

    scaling = moved(-scale_pivot) @ np.diag([*s, 1]) @ moved(scale_pivot + scale_offset)
    turning = moved(-pivot) @ turned(post).T @ turned(r, order) @ turned(pre) @ moved(pivot + offset)
    np.testing.assert_allclose(posed(model, 0, None).pose.world, [scaling @ turning @ moved(t)], atol=1e-6)
    np.testing.assert_allclose(to_degrees(from_degrees(r, order), order), r)


@pytest.mark.parametrize(("mode", "height"), [(0, 2), (1, 3), (2, 1)])
def test_inherit_types(opened, mode, height):
    scene = Scene()
    parent = scene.add("Model", "parent", "Null", values={"Lcl Scaling": (2, 3, 1)}, to=scene.root)
    child = scene.add("Model", "child", "Null", values={"Lcl Rotation": (0, 0, 90), "InheritType": mode}, to=parent)
    scene.add("Model", "tip", "Null", values={"Lcl Translation": (1, 0, 0)}, to=child)
    np.testing.assert_allclose(posed(opened(scene), 0, None).node_positions()[2], (0, height, 0), atol=1e-6)


def test_axes_and_units(opened):
    scene = Scene()
    scene.settings = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "UnitScaleFactor": 2.54}
    scene.quad()
    space = opened(scene).space
    assert (space.up, space.front, space.left_handed) == ("+z", "-y", False)
    assert space.metres_per_unit == pytest.approx(0.0254)


@pytest.mark.parametrize(
    ("flags", "data", "time", "expected"),
    [
        (LINEAR, (0, 0, 0, 0), 0.25, 1),
        (STEP, (0, 0, 0, 0), 0.999, 0),
        (STEP, (0, 0, 0, 0), 1, 4),
        (STEP_NEXT, (0, 0, 0, 0), 0.001, 4),
        (USER, (8, -8, 0, 0), 0.5, 2 + (8 + 8) / 8),  # Hermite's midpoint: the mean, and an eighth of the slopes
        (AUTO, (0, 0, 0, 0), 0.5, 2 + (4 - 3) / 8),
        (FLAT_AUTO, (0, 0, 0, 0), 0.5, 2 + (0 - 3) / 8),
        (TCB, (0.5, 0, 0, 0), 0.5, 2 + (2 - 1.5) / 8),
    ],
)
def test_kinds_of_key(opened, flags, data, time, expected):
    scene = Scene()
    animate(scene, take(scene)[1], scene.quad(), "Lcl Translation", {0: 0, 1: 4, 2: 6}, flags, data)
    assert posed(opened(scene), time).node_positions()[0, 0] == pytest.approx(expected, abs=1e-5)


def test_a_late_take_keeps_its_frame_numbers_and_authored_keys(opened):
    scene = Scene()
    take(scene, "empty")
    animate(scene, take(scene, start=1, stop=3)[1], scene.quad(), "Lcl Rotation", {1: 0, 3: 720}, axis="Z")
    model = opened(scene)
    clip = model.default_clip
    assert (clip.name, clip.duration, clip.fps, clip.first_frame) == ("take", 2, 24, 24)
    assert clip.key_times(0).tolist() == [0, 2]
    np.testing.assert_allclose(posed(model, 0.25).pose.world[0], turned((0, 0, 90)), atol=1e-6)


@pytest.mark.parametrize(
    ("values", "expected"), [({"Weight": 50}, 9), ({"Weight": 25, "BlendMode": 1}, 5.5), ({"Mute": 1}, 4)]
)
def test_layers(opened, values, expected):
    scene = Scene()
    model, (stack, base) = scene.quad(), take(scene)
    animate(scene, base, model, "Lcl Translation", {0: 0, 1: 4})
    animate(scene, scene.add("AnimationLayer", "top", values=values, to=stack), model, "Lcl Translation", {0: 10})
    assert posed(opened(scene), 1).node_positions()[0, 0] == pytest.approx(expected)


def test_hiding_a_group_hides_its_meshes(opened):
    scene = Scene()
    group = scene.add("Model", "group", "Null", to=scene.root)
    scene.connect(scene.quad(), group)
    animate(scene, take(scene)[1], group, "Visibility", {0: 1, 1: 0}, STEP, axis="Visibility")
    model = opened(scene)
    assert [len(posed(model, time).triangles()) for time in (0.99, 1)] == [2, 0]


def old_take(*keys):
    scene = Scene(6100)
    model = scene.quad()
    channel = rec("Channel", "T", rec("Channel", "X", rec("Default", 0), rec("KeyVer", 4005), rec("Key", *keys)))
    tree = rec("Model", model, rec("Channel", "Transform", channel))
    scene.sections.append(rec("Takes", rec("Take", "take", rec("LocalTime", 0, ticks(1)), tree)))
    return scene


def test_weighted_keys_of_version_6(opened):
    # Halfway along this Bezier the time is 1/8 + 3/8 * (0.6 + 0.4) and the value 4/8 + 3/8 * (0.6 * 5 + 4).
    model = opened(old_take(0, 0, "U", "s", 5, 0, "a", 0.6, 0.6, ticks(1), 4, "L"))
    assert posed(model, 0.5).node_positions()[0, 0] == pytest.approx(3.125)


def test_a_damaged_curve_costs_only_its_track(opened):
    model = opened(old_take(0, 0, "U", "s", 5))
    assert "track-dropped" in codes(model)
    assert model.triangle_count == 2


def test_what_is_not_supported_is_reported(opened):
    scene = Scene()
    animate(scene, take(scene)[1], scene.quad(), "Squash", {0: 0, 1: 1})
    scene.add("Geometry", "vase", "NurbsSurface")
    scene.add("Constraint", "aim", "Aim")
    assert codes(opened(scene)) >= {
        "geometry-unsupported",
        "constraint-ignored",
        "channel-ignored",
    }


def test_a_cycle_is_refused(opened):
    scene = Scene()
    for child, parent in itertools.permutations([scene.add("Model", name, "Null") for name in "ab"]):
        scene.connect(child, parent)
    with pytest.raises(viewer.ModelError, match="cycle"):
        opened(scene)


@pytest.mark.parametrize(("kind", "array", "room"), [("UV", "UV", 1), ("Color", "Colors", 1)])
@pytest.mark.parametrize("extra", [0, 1])
def test_extra_sets_are_reported(opened, kind, array, room, extra):
    scene = Scene()
    parts = (rec("MappingInformationType", "AllSame"), rec(array, np.ones(4)))
    scene.quad("quad", *(rec(f"LayerElement{kind}", number, *parts) for number in range(1, 1 + room + extra)))
    assert (f"{kind.lower()}-set-ignored" in codes(opened(scene))) == bool(extra)


@pytest.mark.parametrize("flags", [0x2, 0x102, 0x4, 0x8, 0x208, 0x408, 0x5008])
def test_a_curve_is_not_swayed_by_those_read_with_it(opened, flags):
    def path(*neighbours):
        scene = Scene()
        layer = take(scene)[1]
        for name in (*neighbours[:1], "quad", *neighbours[1:]):
            keys = {0.2: 1, 0.7: 4, 1.8: 2} if name == "quad" else neighbours_keys[name]
            animate(scene, layer, scene.quad(name), "Lcl Translation", keys, flags, (0.5, -0.5, 0, 0))
        model = opened(scene)
        node = [node.name for node in model.nodes].index("quad")
        return [posed(model, time).node_positions()[node, 0] for time in np.linspace(0, 2, 9)]

    neighbours_keys = {"before": {0: 50, 2: -70}, "after": {1: 90}, "damaged": {1: 0, 0: 1}}
    assert path("before", "after") == path("damaged") == path()


def test_blenders_second_copy_of_a_shapes_curve_is_no_finding(opened):
    scene = Scene(creator="Blender")
    scene.quad()
    geometry = next(record.values[0] for record in scene.objects if record.name == "Geometry")
    shapes = scene.add("Deformer", "keys", "BlendShape", to=geometry)
    channel = scene.add("Deformer", "smile", "BlendShapeChannel", to=shapes)
    scene.add("Geometry", "smile", "Shape", rec("Indexes", np.int32([0])), rec("Vertices", np.ones(3)), to=channel)
    layer = take(scene)[1]
    animate(scene, layer, channel, "DeformPercent", {0: 0, 1: 100})
    animate(scene, layer, geometry, "smile", {0: 0, 1: 100})
    assert "channel-ignored" not in codes(opened(scene))


@pytest.mark.parametrize("axis", "XYZ")
def test_curves_give_the_angles_that_were_keyed_however_many_turns_they_hold(opened, axis):
    scene = Scene()
    joint = scene.add(
        "Model", "joint", "LimbNode", values={"RotationActive": 1, "PreRotation": (0, 30, 0)}, to=scene.root
    )
    animate(scene, take(scene)[1], joint, "Lcl Rotation", {0: 400, 2: 640}, axis=axis)
    curves = node_curves(opened(scene), "take", "joint")
    expected = np.outer([400, 490, 640], np.array(list("XYZ")) == axis)
    np.testing.assert_allclose(curves.euler.at(np.array([0, 0.75, 2])), expected, atol=0.01)


def slide(scene, keys, *kind, start=0, stop=2, **more):
    animate(scene, take(scene, start=start, stop=stop)[1], scene.quad(), "Lcl Translation", keys, *kind, **more)
    return scene


def places(model, times):
    return [posed(model, time).node_positions()[0, 0] for time in times]


def test_tcb_keys_take_the_mean_of_their_slopes_however_uneven(opened):
    model = opened(slide(Scene(), {0: 0, 1: 10, 3: 10}, TCB, stop=3))
    assert places(model, [2]) == pytest.approx([10 + 2 * 5 / 8])


@pytest.mark.parametrize(
    ("bias", "middle", "end"), [(0, 15, 20), (50, 17.5, 20), (-100, 10, 20), (700, 50 + 160, 20 + 160)]
)
def test_the_bias_of_an_automatic_tangent(opened, bias, middle, end):
    model = opened(slide(Scene(), {0: 0, 1: 10, 2: 30}, 0x108, (bias, -bias, 0, 0)))
    assert places(model, [1.5]) == pytest.approx([20 + (middle - end) / 8])


def test_automatic_keys_of_version_6_do_not_overshoot(opened):
    keys = [value for time, x in ((0, 0), (0.5, 4), (1, 4)) for value in (ticks(time), x, "U", "a", "n")]
    assert places(opened(old_take(*keys)), [0.25, 0.75]) == pytest.approx([2, 4])


@pytest.mark.parametrize(("header", "code", "newer"), [(1004, 0, True), (1004, 127, False), (1003, 0, False)])
def test_the_newer_time_unit(opened, header, code, newer):
    second = 141_120_000 / TICKS_PER_SECOND if newer else 1
    scene = slide(Scene(7700), {second: 0, 3 * second: 4}, start=second, stop=3 * second)
    head = rec("FBXVersion", 7700), rec("FBXHeaderVersion", header), rec("OtherFlags", rec("TCDefinition", code))
    records = [rec("FBXHeaderExtension", *head), *scene.records()[1:]]
    scene.records = lambda: records
    model = opened(scene)
    assert (model.clips[0].duration, model.clips[0].first_frame) == (2, 24)
    assert places(model, [0.5]) == pytest.approx([1])


@pytest.mark.parametrize(
    ("mode", "cycles", "expected"),
    [
        ("C", -1, [1, 1, 1, 3, 3, 3]),
        ("K", -1, [-13, -5, -3, 2.5, 1.5, -1.5]),
        ("R", -1, [3, 3, 4, 3, 3.5, 3]),
        ("R", 1, [1, 3, 4, 3, 3.5, 3]),
        ("R", 0, [1, 1, 1, 3, 3, 3]),
        ("M", -1, [3, 3.5, 4, 3.5, 3, 3]),
        ("M", 1, [3, 3.5, 4, 3.5, 3, 1]),
        ("A", -1, [-1, 1, 2, 5, 5.5, 7]),
        ("A", 1, [-1, 1, 2, 5, 5.5, 5]),
    ],
)
def test_extrapolation(opened, mode, cycles, expected):
    rules = [rec(f"{side}-Extrapolation", rec("Type", mode), rec("Repetition", cycles)) for side in ("Pre", "Post")]
    model = opened(slide(Scene(), {2: 1, 2.25: 3, 2.5: 4, 3: 3}, stop=6, extra=rules))
    assert places(model, [0.25, 1.25, 1.5, 3.25, 3.75, 5.25 if mode == "K" else 4.25]) == pytest.approx(expected)
    assert model.clips[0].key_times(0).tolist() == [2, 2.25, 2.5, 3]


def test_a_repeating_curve_jumps_at_its_seams(opened):
    rules = [rec(f"{side}-Extrapolation", rec("Type", "R")) for side in ("Pre", "Post")]
    model = opened(slide(Scene(), {1: 0, 2: 1}, stop=4, extra=rules))
    assert places(model, [0.999, 1.001, 1.999, 2.001, 2.999, 3.001]) == pytest.approx([0.999, 0.001] * 3, abs=1e-5)


@pytest.mark.parametrize("span", [(-1, 1), (0, 0)])
def test_keys_before_time_0_are_played(opened, span):
    model = opened(slide(Scene(), {-1: 0, 0: 2, 1: 8}, start=span[0], stop=span[1]))
    assert (model.clips[0].duration, model.clips[0].first_frame) == (2, -24)
    assert places(model, [0.5, 1.5]) == pytest.approx([1, 5])
    assert "keys-outside-clip" not in codes(model)


@pytest.mark.parametrize(
    ("keys", "other", "reported"),
    [
        ({0: 0, 2: 4}, None, False),
        ({0: 0, 5: 4}, None, True),
        ({-1: 0, 2: 4}, None, True),
        ({0: 4, 5: 4}, None, False),
        ({0: 0, 5: 4}, {0: 0, 5: 4}, False),  # one timeline, cut into takes
        ({0: 0, 5: 4}, {2: 7, 5: 9}, True),
    ],
)
def test_keys_that_no_take_reaches_are_reported(opened, keys, other, reported):
    scene = Scene()
    model = scene.quad()
    animate(scene, take(scene)[1], model, "Lcl Translation", keys)
    if other:
        animate(scene, take(scene, "other", 2, 5)[1], model, "Lcl Translation", other)
    assert ("keys-outside-clip" in codes(opened(scene))) == reported


@pytest.mark.parametrize("name", ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"])
def test_a_sharp_curve_is_followed_between_frames(opened, name):
    scene, height = Scene(), 400 if name == "Lcl Rotation" else 9
    animate(scene, take(scene)[1], scene.quad(), name, {0: 1, 0.125: 1 + height}, USER)
    model = opened(scene)
    for t in np.linspace(0, 1, 41):
        x = 1 + height * t * t * (3 - 2 * t)
        matrices = {"Lcl Translation": moved((x, 0, 0)), "Lcl Rotation": turned((x, 0, 0))}
        expected = matrices.get(name, np.diag([x, 1, 1, 1]))
        limit = 1e-3 * (x if name == "Lcl Scaling" else 1)
        np.testing.assert_allclose(posed(model, t / 8).pose.world[0], expected, atol=limit)


def test_a_curve_baked_on_every_frame_gains_no_samples(opened):
    scene, keys = Scene(), {frame / 24: (frame * 50 + 180) % 360 - 180 for frame in range(49)}
    animate(scene, take(scene)[1], scene.quad(), "Lcl Rotation", keys, AUTO)
    assert [len(track.times) for track in opened(scene).clips[0].tracks] == [49]


@pytest.mark.parametrize("rest", [0, 25])
def test_a_blend_shape_of_version_7_1_belongs_to_its_geometry(opened, rest):
    scene = Scene(7100)
    shape = rec("Shape", "smile", rec("Indexes", np.int32([2])), rec("Vertices", np.float64([0, 2, 0])))
    mesh = rec("Vertices", np.float64([0, 0, 0, 1, 0, 0, 0, 1, 0])), rec("PolygonVertexIndex", np.int32([0, 1, ~2]))
    face = scene.add("Model", "face", "Mesh", to=scene.root)
    geometry = scene.add("Geometry", "", "Mesh", *mesh, shape, values={"smile": rest} if rest else {}, to=face)
    animate(scene, take(scene)[1], geometry, "smile", {0: 0, 0.125: 100}, USER, axis="smile")
    model = opened(scene)
    assert posed(model, 0, None).triangles()[..., 1].max() == pytest.approx(1 + rest / 50)
    for t in (0.2, 0.9, 1):
        assert posed(model, t / 8).triangles()[..., 1].max() == pytest.approx(1 + 2 * t * t * (3 - 2 * t), abs=1e-3)


def lod_group(scene, name, heights, values):
    """Each level is a null with a quad in it. As in a saved scene, all but the first are switched off."""
    group = scene.add("Model", name, "LodGroup", to=scene.root)
    scene.add("NodeAttribute", name, "LodGroup", values=values, to=group)
    for level, height in enumerate(heights):
        holder = scene.add("Model", f"{name}{level}", "Null", values={"Visibility": int(level == 0)}, to=group)
        quad = scene.quad(f"{name}{level} mesh", values={"Lcl Translation": (0, 0, height)})
        scene.connections = [link for link in scene.connections if link.values[1] != quad]
        scene.connect(quad, holder)


def test_lod_groups_are_detail_levels(opened):
    scene = Scene()
    scene.quad("ground")
    lod_group(scene, "tree", [1, 2, 3], {"Thresholds|Level0": 30.0, "Thresholds|Level1": 80.0})
    lod_group(scene, "rock", [4, 5], {"Thresholds|Level0": 20.0})
    instance = viewer.ModelInstance(opened(scene))
    assert [level.distance for level in instance.model.levels] == [0, 30, 80]
    for instance.level, heights in enumerate([[0, 1, 4], [0, 2, 5], [0, 3, 5]]):
        assert sorted(instance.triangles()[:, 0, 2]) == sorted(heights * 2)


@pytest.mark.parametrize(
    ("values", "sizes"), [({}, 10), ({"ThresholdsUsedAsPercentage": 1, "Thresholds|Level0": 25}, 4)]
)
def test_a_level_with_no_distance_starts_by_the_models_size(opened, values, sizes):
    scene = Scene()
    lod_group(scene, "rock", [0, 0], values)
    assert opened(scene).levels[1].distance == pytest.approx(sizes * np.sqrt(2))
