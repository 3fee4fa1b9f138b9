import math
from dataclasses import replace

import numpy as np
import pytest

from tests.support.sheets import sheet
from tests.support.stick_figure import HEAD, stick_figure
from viewer import Geometry, ModelBuilder, ModelInstance, Primitive
from viewer.app.viewport.canvas import Canvas
from viewer.app.viewport.picture import Picture
from viewer.gpu.device.context import GraphicsError, headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.look import Look
from viewer.gpu.overlays import Backdrop, Bones, Grid, GroundShadow, Sky
from viewer.gpu.overlays.shadow import ShadowMap
from viewer.gpu.scene_view import SceneView, orbit_of
from viewer.scene.description import CameraDescription

BACKDROP = Backdrop()
software_only = pytest.mark.parametrize("canvas", ["software"], indirect=True)


@pytest.fixture(params=["software", "graphics card"])
def canvas(request, monkeypatch):
    monkeypatch.setattr("viewer.gpu.device.render_device.is_software", lambda ctx: request.param == "software")
    monkeypatch.setattr("viewer.app.viewport.canvas._SLICE_SECONDS", math.inf)
    with headless as ctx:
        yield (made := Canvas(RenderDevice(ctx, interactive=True)))
        assert ctx.error == "GL_NO_ERROR"
        made.release()
        made.device.release()


@pytest.fixture
def a_step_a_frame(monkeypatch):
    monkeypatch.setattr("viewer.app.viewport.canvas._SLICE_SECONDS", 0)
    monkeypatch.setattr("viewer.app.viewport.canvas._STEP_INDICES", 300_000)


def picture_of(instance, distance=5, scenery=(BACKDROP,)):
    drawn = (instance,)
    shown = SceneView(instance.space, drawn, Look(), scenery, Bones(instance), drawn, (instance.revision,))
    return Picture(shown, CameraDescription(target=(0, 1, 0), distance=distance), (64, 48))


def show(canvas, picture, now):
    space = picture.shown.space
    view = orbit_of(picture.camera).camera(space).resolve(picture.size, space, picture.shown.bounds())
    return canvas.show(picture, view, now).read()


def test_an_unchanged_shot_is_refined_once_and_then_left_alone(canvas):
    instance = ModelInstance(stick_figure())
    counts = []
    for now in (0, 0.01, 1, 2, 3):
        show(canvas, picture_of(instance), now)
        counts.append(canvas.paint_count)
    assert counts == [1, 1, 2, 2, 2]
    assert canvas.settled


def test_a_new_pose_or_view_is_painted_at_once(canvas):
    instance = ModelInstance(stick_figure(walk=1))
    pictures = [show(canvas, picture_of(instance), 0)]
    instance.seek("walk", 1)
    pictures.append(show(canvas, picture_of(instance), 0))
    pictures.append(show(canvas, picture_of(instance, 9), 0))
    assert len(set(pictures)) == 3
    assert not canvas.settled


def test_a_highlight_keeps_the_finish(canvas):
    shot = picture_of(ModelInstance(stick_figure()))
    show(canvas, shot, 0)
    plain = show(canvas, shot, 1)
    assert show(canvas, shot.with_bones(selected=HEAD), 1) != plain
    assert canvas.settled


def test_a_highlight_comes_and_goes_as_if_painted_afresh(canvas):
    shot = picture_of(ModelInstance(stick_figure()))
    marked = shot.with_bones(selected=HEAD)
    show(canvas, marked, 0)
    afresh = show(canvas, marked, 1)
    plain = show(canvas, shot, 1)
    again = show(canvas, marked, 1)
    assert np.abs(np.frombuffer(again, np.uint8).astype(int) - np.frombuffer(afresh, np.uint8)).mean() < 0.1
    assert show(canvas, shot, 1) == plain != again


@pytest.fixture(scope="module")
def heavy():
    builder = ModelBuilder()
    positions, indices = sheet(400)
    builder.add_node("sheet", mesh=builder.add_mesh("sheet", [Primitive(Geometry(positions), indices)]))
    return ModelInstance(builder.build())


@software_only
def test_a_sketch_stays_up_while_the_fine_picture_is_made_over_several_frames(canvas, heavy, a_step_a_frame):
    shot = picture_of(heavy)
    pictures = [show(canvas, shot, 0)]
    while not canvas.settled:
        assert canvas.sketched
        pictures.append(show(canvas, shot, 1))
    assert not canvas.sketched
    assert len(pictures) > 3 and set(pictures[:-1]) == {pictures[0]} != {pictures[-1]}

    moved = picture_of(heavy, 9)
    for interrupted, now in ((moved, 2), (moved, 3), (moved, 3), (shot, 3)):
        last = show(canvas, interrupted, now)
    assert last == pictures[0]
    while not canvas.settled:
        last = show(canvas, shot, 4)
    assert last == pictures[-1]


def test_a_new_size_or_model_drops_a_fine_picture_that_is_under_way(canvas, heavy, a_step_a_frame):
    def finished(shot):
        pictures = [show(canvas, shot, 0)]
        while not canvas.settled:
            pictures.append(show(canvas, shot, 1))
        return pictures[-1]

    for other in replace(picture_of(heavy), size=(40, 70)), picture_of(ModelInstance(stick_figure())):
        undisturbed = finished(other)
        for now in (0, 1, 1):
            show(canvas, picture_of(heavy), now)
        assert canvas.settled != canvas.sketched == canvas.device.software
        assert finished(other) == undisturbed


def test_a_picture_that_fails_is_tried_once_and_leaves_the_last_on_show(canvas):
    shot = picture_of(ModelInstance(stick_figure()))
    show(canvas, shot, 0)
    last, too_wide = show(canvas, shot, 1), replace(shot, size=(1 << 20, 8))
    with pytest.raises(GraphicsError):
        show(canvas, too_wide, 2)
    assert show(canvas, too_wide, 3) == last
    assert canvas.settled


@software_only
def test_thousands_of_bones_are_lines_until_they_rest(canvas):
    builder = ModelBuilder()
    for bone in range(3_100):
        builder.add_node("bone", bone - 1 if bone else None, translation=(0, 2 if bone == 1 else 0, 0))
    shot = picture_of(ModelInstance(builder.build()))
    shot = replace(shot, shown=replace(shot.shown, scenery=()))
    widths = []
    for now in (0, 1):
        alpha = np.frombuffer(show(canvas, shot, now), np.uint8).reshape(48, 64, 4)[..., 3]
        widths.append((np.count_nonzero(alpha, axis=1).max(), canvas.sketched))
    assert widths[0] == (1, True)
    assert widths[1][0] > 4 and not widths[1][1]


@software_only
def test_neither_a_hover_nor_a_selection_repaints_the_model(canvas, monkeypatch):
    shot = picture_of(ModelInstance(stick_figure()))
    show(canvas, shot, 0)
    pictures = {show(canvas, shot, 1)}
    monkeypatch.setattr("viewer.app.viewport.canvas.RenderPasses", None)
    pictures |= {show(canvas, shot.with_bones(**{mark: HEAD}), 1) for mark in ("hovered", "selected")}
    assert len(pictures) == 3 and canvas.settled


@software_only
def test_scenery_is_drawn_only_when_it_changes_and_looks_as_if_drawn_afresh(canvas, monkeypatch):
    instance, drawn = ModelInstance(stick_figure(walk=1)), []
    grid = Grid.under(instance.model)
    for kind in (Backdrop, Sky, Grid):
        monkeypatch.setattr(kind, "draw", lambda it, *on, draw=kind.draw: (drawn.append(type(it)), draw(it, *on)))
    steps = [
        (5, (BACKDROP, grid), (64, 48), [Backdrop, Grid]),
        (5, (BACKDROP, grid), (64, 48), []),
        (9, (BACKDROP, grid), (64, 48), [Grid]),
        (9, (BACKDROP,), (64, 48), []),
        (9, (Backdrop(0xFF0000), grid), (64, 48), [Backdrop, Grid]),
        (9, (Backdrop(0xFF0000), grid), (32, 24), [Backdrop, Grid]),
        (9, (grid,), (32, 24), [Grid]),
        (9, (Sky(), grid), (32, 24), [Sky, Grid]),
        (5, (Sky(), grid), (32, 24), [Sky, Grid]),
    ]
    for step, (distance, scenery, size, expected) in enumerate(steps):
        instance.seek("walk", step / 10)
        picture = replace(picture_of(instance, distance, scenery), size=size)
        drawn.clear()
        kept = show(canvas, picture, 0)
        assert drawn == expected
        assert (canvas.opaque_framebuffer is None) == (scenery == (grid,))
        fresh = Canvas(canvas.device)
        assert show(fresh, picture, 0) == kept
        canvas._fine.framebuffer.use()  # moderngl would bind a released one again
        fresh.release()


def test_only_a_model_that_moves_on_software_casts_a_coarse_shadow(canvas):
    instance, coarse = ModelInstance(stick_figure(walk=1)), []
    scenery = (GroundShadow((instance,), Grid.under(instance.model)),)
    for time, distance, now in ((0, 5, 0), (0, 9, 0), (0.5, 9, 0), (0.5, 9, 1)):
        if time != instance.time:
            instance.seek("walk", time)
        show(canvas, picture_of(instance, distance, scenery), now)
        coarse.append(ShadowMap.of(canvas.device).coarse)
    assert coarse == [False, False, canvas.device.software, False]
