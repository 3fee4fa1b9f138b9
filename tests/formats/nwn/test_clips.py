import math

import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.mdl import ENCODINGS, Clip, Model, Node, load, mesh, posed, said, write

pytestmark = pytest.mark.parametrize("encoding", ENCODINGS)


def reach(name, x, **rest):
    return Clip(name, [Node("arm", positionkey=[(0, 0, 0, 0), (1, x, 0, 0)])], **rest)


def creature(name, *clips, **rest):
    return Model(name, [Node("arm", [Node("hand", position=(1, 0, 0))], position=(0, 0, 5))], list(clips), **rest)


def assert_at(model, clip, time, expected, node="arm"):
    assert_allclose(posed(model, clip, time).node_positions()[model.nodes.index(node)], expected, atol=1e-5)


def test_own_clips_come_first_then_each_lender_and_the_first_of_a_name_wins(tmp_path, encoding):
    middle = creature("middle", reach("WALK", 2), reach("run", 2), supermodel="base")
    write(tmp_path, middle, "ascii" if encoding == "binary" else "binary")
    base = creature("base", reach("sit", 3), reach("Run", 3))
    base.nodes.append(mesh("tail"))
    model = load(tmp_path, encoding, creature("cat", reach("walk", 1), supermodel="MIDDLE"), base)
    lenders = [(clip.name, clip.lender.lower()) for clip in model.clips]
    assert lenders == [("walk", ""), ("run", "middle"), ("sit", "base")]
    for number in range(3):
        assert_at(model, number, 1, (number + 1, 0, 0))
    assert [node.name for node in model.nodes] == ["cat", "arm", "hand"]


@pytest.mark.parametrize("back_to", ["cat", "base"])
def test_a_loop_ends_the_chain_with_a_warning(tmp_path, encoding, back_to):
    base = creature("base", reach("sit", 3), supermodel=back_to)
    model = load(tmp_path, encoding, creature("cat", reach("walk", 1), supermodel="base"), base)
    assert [clip.name for clip in model.clips] == ["walk", "sit"]
    assert back_to in said(model)
    assert model.report.findings[0].severity == "warning"


def test_a_missing_supermodel_is_a_warning_that_names_who_asked(tmp_path, encoding):
    base = creature("lender", reach("sit", 3), supermodel="a_gone")
    model = load(tmp_path, encoding, creature("cat", supermodel="lender"), base)
    assert [clip.name for clip in model.clips] == ["sit"]
    assert "a_gone" in said(model)
    assert "lender" in said(model)
    assert model.report.findings[0].severity == "warning"


def test_a_damaged_supermodel_spares_the_model(tmp_path, encoding):
    (tmp_path / "base.mdl").write_bytes(bytes(40))
    model = load(tmp_path, encoding, creature("cat", reach("walk", 1), supermodel="base"))
    assert_at(model, "walk", 1, (1, 0, 0))
    assert "base" in said(model)


@pytest.mark.parametrize(("scale", "used"), [(0.5, 0.5), (0, 1), (-2, 1), (math.nan, 1), (math.inf, 1)])
def test_animation_scale_multiplies_only_inherited_positions(tmp_path, encoding, scale, used):
    base = creature("base", reach("run", 4), animation_scale=7)
    model = load(tmp_path, encoding, creature("cat", reach("walk", 4), supermodel="base", animation_scale=scale), base)
    assert_at(model, "run", 0.5, (2 * used + 1, 0, 0), "hand")
    assert_at(model, "walk", 0.5, (2, 0, 0))
    assert_at(model, None, 0, (0, 0, 5))


def test_a_track_drives_the_first_node_of_its_name_and_other_channels_keep_our_rest(tmp_path, encoding):
    grow = Clip("grow", [Node("ARM", scalekey=[(0, 1), (1, 3)]), Node("wing", position=(9, 9, 9))])
    cat = creature("cat", supermodel="base")
    cat.nodes.append(Node("Arm", [Node("other_hand", position=(1, 0, 0))]))
    model = load(tmp_path, encoding, cat, Model("base", [Node("arm", position=(7, 7, 7))], [grow]))
    assert_at(model, "grow", 0.5, (2, 0, 5), "hand")
    assert_at(model, "grow", 0.5, (1, 0, 0), "other_hand")


def test_end_keys_hold_and_the_length_is_the_duration(tmp_path, encoding):
    clip = Clip("walk", [Node("arm", positionkey=[(1, 2, 0, 0), (2, 4, 0, 0)])], length=3)
    model = load(tmp_path, encoding, creature("cat", clip, reach("cut", 4, length=0.5)))
    assert [clip.duration for clip in model.clips] == [3, 0.5]
    for time, x in ((0, 2), (1.25, 2.5), (3, 4)):
        assert_at(model, "walk", time, (x, 0, 0))
    assert_at(model, "cut", 0.5, (2, 0, 0))


def test_orientations_take_the_short_way_round(tmp_path, encoding):
    clip = Clip("turn", [Node("arm", orientationkey=[(0, 0, 0, 0, 1e-7), (1, 0, 0, 5, 1.5 * math.pi)])])
    angle = -math.pi / 8
    model = load(tmp_path, encoding, creature("cat", clip))
    assert_at(model, "turn", 0.25, (math.cos(angle), math.sin(angle), 5), "hand")


def test_a_zero_length_clip_is_a_still_pose(tmp_path, encoding):
    nodes = [Node("arm", positionkey=[(0, 3, 0, 0)]), mesh("body", verts=(), alphakey=[(0, 1), (1, 0)])]
    cat = creature("cat", Clip("dead", nodes, length=0))
    cat.nodes.append(mesh("body"))
    model = load(tmp_path, encoding, cat)
    assert model.clips["dead"].duration == 0
    assert_at(model, "dead", 9, (3, 0, 0))


@pytest.mark.parametrize(
    "keys", [{"positionkey": [(1, 3, 0, 0)]}, {"orientationkey": [(1, 0, 0, 1, 1)]}, {"scalekey": [(0, 1), (1, 2)]}]
)
def test_a_zero_length_clip_with_a_later_key_is_dropped_alone(tmp_path, encoding, keys):
    broken = Clip("broken", [Node("arm", **keys)], length=0)
    model = load(tmp_path, encoding, creature("cat", reach("walk", 1), broken, reach("run", 2)))
    assert [clip.name for clip in model.clips] == ["walk", "run"]
    assert "broken" in said(model)
    assert_at(model, "run", 1, (2, 0, 0))


def test_events_are_kept_through_the_chain(tmp_path, encoding):
    events = ((0.25, "snd_footstep"), (0.75, "hit"))
    model = load(tmp_path, encoding, creature("cat", supermodel="base"), creature("base", reach("a", 1, events=events)))
    assert model.clips["a"].events == events


def test_bezier_handles_are_offsets_from_their_key(tmp_path, encoding):
    rows = [(0, 1, 0, 0, 9, 9, 9, 0, 2, 0), (2, 5, 0, 0, 0, 0, 4, 9, 9, 9), (3, 5, 0, 0, 1, 1, 1, 7, 7, 7)]
    model = load(tmp_path, encoding, creature("cat", Clip("arc", [Node("arm", positionbezierkey=rows)], length=3)))
    for s in (0, 0.25, 0.5, 1):
        b0, b1, b2, b3 = (1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s**2 * (1 - s), s**3
        assert_at(model, "arc", 2 * s, (b0 + b1 + 5 * (b2 + b3), 2 * b1, 4 * b2))


@pytest.mark.parametrize("idle", ["pause1", "CPause1", "default", "closed"])
def test_the_idle_plays_first(tmp_path, encoding, idle):
    base = creature("base", reach("run", 2), reach(idle, 3))
    assert (
        load(tmp_path, encoding, creature("cat", reach("walk", 1), supermodel="base"), base).default_clip.name == idle
    )


def test_alpha_and_self_illumination_animate_one_mesh(tmp_path, encoding):
    keys = {"alphakey": [(0, 1), (1, 0)], "selfillumcolorkey": [(0, 0, 0, 0), (1, 1, 0, 0)]}
    source = Model("ghost", [mesh("sheet"), mesh("chain")], [Clip("fade", [mesh("sheet", verts=(), **keys)])])
    model = viewer.load(write(tmp_path, source, encoding))
    sheet, chain = (model.nodes[name].mesh.parts[0].material for name in ("sheet", "chain"))
    assert posed(model, "fade", 0.25).material(sheet).base_color[3] == pytest.approx(0.75)
    assert model.materials[sheet].alpha_mode == "blend"
    end = posed(model, "fade", 1)
    assert_allclose(end.material(sheet).emissive, (1, 0, 0), atol=1e-6)
    assert (end.material(chain).base_color[3], *end.material(chain).emissive) == (1, 0, 0, 0)


def test_alpha_follows_its_bezier_curve(tmp_path, encoding):
    keyed = mesh("sheet", verts=(), alphabezierkey=[(0, 0, 0, 0), (1, 1, 0, 0)])
    model = viewer.load(write(tmp_path, Model("ghost", [mesh("sheet")], [Clip("fade", [keyed])]), encoding))
    sheet = model.nodes["sheet"].mesh.parts[0].material
    assert posed(model, "fade", 0.25).material(sheet).base_color[3] == pytest.approx(3 * 0.25**2 - 2 * 0.25**3)
