from dataclasses import replace

import pytest

from tests.support.stick_figure import HEAD, stick_figure
from viewer.animation import ModelInstance
from viewer.app.viewport.canvas import Canvas, Shot
from viewer.app.viewport.orbit import Orbit
from viewer.gpu.context import headless
from viewer.gpu.look import Look
from viewer.gpu.overlays import Backdrop, Bones


@pytest.fixture
def canvas():
    with headless as ctx:
        yield (made := Canvas(ctx))
        assert ctx.error == "GL_NO_ERROR"
        made.release()


def shot_of(instance):
    orbit = Orbit((0, 1, 0), 5)
    subject = instance, instance.pose, instance, 0, ()
    return Shot(*subject, orbit, None, False, (64, 48), True, Look(), (Backdrop(),), Bones(instance))


def show(canvas, shot, now):
    return canvas.show(shot, shot.view(), now).read()


def test_an_unchanged_shot_is_refined_once_and_then_left_alone(canvas):
    instance = ModelInstance(stick_figure())
    counts = []
    for now in (0, 0.01, 1, 2, 3):
        show(canvas, shot_of(instance), now)
        counts.append(canvas.paint_count)
    assert counts == [1, 1, 2, 2, 2]
    assert canvas.settled


def test_a_new_pose_or_view_is_painted_at_once(canvas):
    instance = ModelInstance(stick_figure(walk=1))
    pictures = [show(canvas, shot_of(instance), 0)]
    instance.seek("walk", 1)
    pictures.append(show(canvas, shot_of(instance), 0))
    pictures.append(show(canvas, replace(shot_of(instance), orbit=Orbit(distance=9)), 0))
    assert len(set(pictures)) == 3
    assert not canvas.settled


def test_a_highlight_keeps_the_finish(canvas):
    shot = shot_of(ModelInstance(stick_figure()))
    show(canvas, shot, 0)
    plain = show(canvas, shot, 1)
    assert show(canvas, replace(shot, bones=replace(shot.bones, selected=HEAD)), 1) != plain
    assert canvas.settled
