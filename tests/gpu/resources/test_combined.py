import numpy as np
import pytest

import viewer
from viewer.gpu.device.context import headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.passes.depth_map import draw_depth
from viewer.gpu.resources.combined import GpuCombiner
from viewer.maths import quaternions, transforms

OFFSETS = np.outer([-4.5, -1.5, 1.5, 4.5], [1, 0, 0])
CAMERA = viewer.Camera(position=(0, 3, 10), target=(0, 0, 0))


@pytest.fixture(scope="module")
def stages():
    return [viewer.shapes.torus(), viewer.shapes.box()]


@pytest.fixture
def pictures():
    with viewer.Renderer((160, 80), samples=1) as renderer:
        yield renderer


@pytest.mark.parametrize("far", [0, 1e7])
def test_one_draw_looks_as_separate_instances_do(pictures, stages, far):
    rotations = quaternions.normalize(np.random.default_rng(0).normal(size=(4, 4)))
    scales = np.array([(1, 1, 1), (2, 1, 1), (-1, 2, 1), (1, 1, 2)], float)
    field = viewer.Combiner(stages, [1], OFFSETS + far, rotations=rotations, scales=scales)
    camera = viewer.Camera(position=(far, far + 3, far + 10), target=(far, far, far))
    for shown in ([0, 0, 0, 0], [1, -1, 0, 1], [0, 1, 1, -1]):
        field.set_stages(shown)
        combined = pictures.render(field, camera).astype(int)
        assert pictures.stats.draw_calls == 1
        instances = []
        for stage, matrix in zip(shown, transforms.compose(OFFSETS + far, rotations, scales), strict=True):
            if stage >= 0:
                instances.append(viewer.ModelInstance(stages[stage]))
                instances[-1].world = matrix
        assert (combined[..., 3] > 0).sum() > 100
        assert (np.abs(combined - pictures.render(instances, camera)).max(axis=2) > 2).sum() <= 4


def test_colours_show_and_a_tint_replaces_them(pictures, stages):
    field = viewer.Combiner(stages, [1], OFFSETS, colors=[(0, 0, 1, 1)] * 4)
    assert pictures.render(field, CAMERA)[..., :3].sum(axis=(0, 1)).argmax() == 2
    field.tint = True
    assert pictures.render(field, CAMERA)[..., :3].sum(axis=(0, 1)).argmax() == 1


def test_no_placements_draw_nothing(pictures, stages):
    assert not pictures.render(viewer.Combiner(stages, [1], np.empty((0, 3)))).any()


def test_an_upload_is_the_size_of_the_change(stages):
    field = viewer.Combiner(stages, [1], np.zeros((100, 3)))
    with headless as ctx:
        uploaded = GpuCombiner(ctx, field)
        uploaded.catch_up(field)
        assert uploaded.catch_up(field) == 0
        field.set_stages(np.arange(100) == 7)
        assert 0 < uploaded.catch_up(field) <= 12 * 1.1 * stages[0].triangle_count
        uploaded.release()


def test_the_shadow_pass_draws_the_shadow_mesh_whatever_is_shown(stages):
    field = viewer.Combiner(stages[::-1], [1], OFFSETS, shadows=[True, False, False, True])
    field.set_stages([-1, 1, 0, 1])
    with headless as ctx:
        device, target = RenderDevice(ctx), RenderTarget(ctx, (64, 64), 1)
        projection = np.diag([1 / 8, 1 / 8, 1 / 8, 1])
        assert draw_depth(device, target.framebuffer, [(field, np.eye(4))], projection) == 1
        # Two unit boxes, at 4 pixels to the unit.
        assert np.flatnonzero(target.read().any(axis=(0, 2))).tolist() == [*range(12, 16), *range(48, 52)]
        target.release()
        device.release()
