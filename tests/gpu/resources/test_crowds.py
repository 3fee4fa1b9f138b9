import gc
import weakref

import numpy as np
import pytest

from tests.gpu.shading.test_deformation import skinned
from tests.support.scenes import CORNERS, FRONT, INDICES, square, unlit
from viewer import Camera, Crowd, Geometry, ModelBuilder, ModelInstance, MorphTarget, Primitive, Track, load
from viewer.gpu.overlays import Grid, GroundShadow
from viewer.gpu.overlays.shadow import ShadowMap
from viewer.gpu.renderer import bounds_in
from viewer.maths import quaternions, transforms


def gathered(model, clips=None, times=0.0, *, mirrored=True):
    """A crowd of six, and the single instances that it should look like."""
    random = np.random.default_rng(3)
    size = np.ptp(ModelInstance(model).bounds(), axis=0).max()
    offsets = np.array([(x, y, 0) for x in (-1, 0, 1) for y in (0, 1)]) * size * 0.7
    rotations = quaternions.normalize(random.normal(size=(6, 4)) * 0.2 + (0, 0, 0, 1))
    scales = random.uniform(0.7, 1.2, (6, 3))
    if mirrored:
        scales[::3, 0] *= -1
    crowd = Crowd(model, 6, offsets=offsets, rotations=rotations, scales=scales)
    crowd.seek(clips, times)
    singles = [ModelInstance(model) for _ in range(6)]
    for index, (one, world) in enumerate(zip(singles, transforms.compose(offsets, rotations, scales), strict=True)):
        one.world = world
        one.seek(clips[index] if isinstance(clips, list) else clips, np.broadcast_to(times, 6)[index])
    return crowd, singles


def assert_alike(renderer, crowd, singles):
    camera = Camera.framing(bounds_in(crowd.space, singles), crowd.space, 1.0)
    expected, drawn = (renderer.render(drawables, camera).astype(int) for drawables in (singles, crowd))
    covered = (expected[..., 3] > 0).sum()
    assert covered > 20
    assert (np.abs(drawn - expected).max(axis=-1) > 3).sum() <= 0.02 * covered


@pytest.mark.parametrize(
    "options", [{}, {"normalize": False}, {"targets": [0.5, 0.0, -1.25]}], ids=["plain", "loose", "morphed"]
)
@pytest.mark.parametrize("joints", [5, 130])
def test_skinned_members_look_like_instances(renderer, joints, options):
    assert_alike(renderer, *gathered(skinned(joints, 4, **options)[0].model))


@pytest.mark.parametrize(("mirrored", "calls"), [(False, 1), (True, 2)])
def test_a_rigid_part_takes_one_draw_for_each_winding(renderer, mirrored, calls):
    model = square(node={"translation": (0.2, 0.1, 0), "scale": (-1, 1, 1)}).model
    assert_alike(renderer, *gathered(model, mirrored=mirrored))
    assert renderer.stats.draw_calls == calls


def test_members_repeat_the_copies_of_a_node(renderer):
    copies = transforms.compose(
        np.eye(3) * 2, np.tile((0, 0, 0, 1.0), (3, 1)), np.array([(1, 1, 1), (-1, 1, 1)] * 2)[:3]
    )
    assert_alike(renderer, *gathered(square(node={"copies": copies}).model))


def test_see_through_members_are_drawn_farthest_first(renderer):
    red, blue = (1.0, 0, 0, 1), (0, 0, 1.0, 1)
    model = square(unlit(1, 1, 1, 0.5, alpha_mode="blend"), colors=np.array([red, blue, blue, red])).model
    crowd = Crowd(model, 2, offsets=[(0, 0, 0.5), (0, 0, 0)], rotations=[(0, 0, 1, 0), (0, 0, 0, 1)])
    expected = renderer.render([crowd.member(0), crowd.member(1)], FRONT)
    np.testing.assert_allclose(renderer.render(crowd, FRONT).astype(int), expected, atol=1)


def test_each_member_has_its_own_weights_and_visibility(renderer):
    builder = ModelBuilder()
    geometry = Geometry(CORNERS, morphs=[MorphTarget(CORNERS * axis) for axis in np.eye(3)[:2]])
    node = builder.add_node("square", mesh=builder.add_mesh("square", [Primitive(geometry, INDICES)]))
    shrink = Track(node, "weights", [0, 1, 2], [[0, 0], [-0.8, 0], [0, -0.8]])
    builder.add_clip("blink", [shrink, Track(node, "visible", [0, 0.3, 0.5], [1, 0, 1], "step")])
    assert_alike(renderer, *gathered(builder.build(), 0, np.linspace(0, 2, 6)))


def test_a_crowd_is_framed_with_other_things(renderer):
    single = square()
    alpha = renderer.render([single, Crowd(single.model, 2, offsets=[(9, 0, 0), (-9, 0, 0)])])[..., 3]
    columns = alpha.any(axis=0)
    assert np.count_nonzero(np.diff(columns)) == 6


def test_the_shadow_is_that_of_the_instances_and_is_cast_once(renderer):
    crowd, singles = gathered(skinned(5, 4)[0].model)
    ground, camera = Grid(crowd.space, (0, -6, 0), 30), Camera((0, 40, 10), (0, -6, 0))
    shadows = [renderer.render([], camera, overlays=[GroundShadow(one, ground)])[..., 3] for one in (singles, [crowd])]
    assert shadows[0].max() > 10
    assert shadows[1].mean() == pytest.approx(shadows[0].mean(), rel=0.3)  # its bounds, and so its blur, may be wider
    casts = ShadowMap.of(renderer._device).casts
    renderer.render(crowd, Camera((5, 40, 0), (0, 0, 0)), overlays=[GroundShadow([crowd], ground)])
    assert ShadowMap.of(renderer._device).casts == casts


def test_drawing_does_not_keep_a_crowd_alive(renderer):
    crowd = Crowd(square().model, 2)
    renderer.render(crowd)
    renderer.render([])
    gone = weakref.ref(crowd)
    del crowd
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("name", ["Fox", "RobotExpressive", "AnimatedMorphCube", "InterpolationTest"])
def test_corpus_members_follow_their_own_clips(renderer, corpus, name):
    model = load(next(path for path in (corpus / "gltf").rglob(f"{name}.gl*")))
    clips, times = [index % len(model.clips) for index in range(6)], np.linspace(0.1, 2.0, 6)
    crowd, singles = gathered(model, clips, times)
    assert_alike(renderer, crowd, singles)
    crowd.seek(0, 0.3)
    for one in singles:
        one.seek(0, 0.3)
    assert_alike(renderer, crowd, singles)
