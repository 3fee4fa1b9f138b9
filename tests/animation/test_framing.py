"""Particles that fly far must not take the camera with them."""

from pathlib import Path

import numpy as np
import pytest

from viewer import Emitter, Geometry, ModelBuilder, ModelInstance, Primitive, Renderer, Track
from viewer.animation import telling_time
from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.filming.offscreen import OffscreenScene
from viewer.scene.description import LookDescription, SceneDescription, Source


def dripping(*, mesh=True):
    """Drops 0.2 wide are born for half a second, and fall for 500 s: to 1,250 km below."""
    builder = ModelBuilder()
    drops = builder.add_emitter(Emitter("drops", rate=0, life=500, gravity=10, width_start=0.2, width_end=0.2))
    lump = builder.add_mesh("lump", [Primitive(Geometry(np.eye(3)))]) if mesh else None
    builder.add_node("lump", mesh=lump, emitter=drops)
    builder.add_clip("drip", [Track(drops, "rate", [0, 0.5], [[60], [0]], owner="emitter")], duration=500)
    return ModelInstance(builder.build())


def covered(picture):
    return (picture[..., 3] > 0).mean()


def test_far_particles_leave_the_mesh_in_the_picture(renderer):
    instance = dripping()
    at_rest = covered(renderer.render(instance))
    instance.seek("drip", 400)
    assert instance.particles[0].positions[:, 1].max() < -7e5
    assert covered(renderer.render(instance)) == at_rest > 0.05


def test_near_particles_are_framed():
    instance = dripping()
    instance.seek("drip", 0.7)
    assert instance.bounds()[0, 1] < instance.particles[0].positions[:, 1].min() < -2


def test_far_particles_are_framed_if_they_are_all_there_is():
    instance = dripping(mesh=False)
    instance.seek("drip", 10)
    assert instance.bounds()[1, 1] < -400


@pytest.mark.parametrize("mesh", [True, False])
def test_a_long_effect_is_pictured_at_its_burst(mesh):
    assert 0.2 < telling_time(dripping(mesh=mesh).model, "drip") < 1


@pytest.mark.parametrize("mesh", [True, False])
def test_the_window_frames_the_burst(mesh):
    instance = dripping(mesh=mesh)
    points = np.concatenate([points for points, _ in FramingBounds(instance).measure(instance.model.clips[0]).extremes])
    assert -31 < points[:, 1].min() < -1


@pytest.mark.parametrize("mesh", [True, False])
def test_a_film_frames_the_burst(mesh):
    model = dripping(mesh=mesh).model
    description = SceneDescription(look=LookDescription(background="transparent")).added(Source(Path("drip")), clip="0")
    offscreen = OffscreenScene(description, lambda _: model)
    offscreen.hold([0, 0.6, 100, 400], turning=False)
    offscreen.seek(0.6)
    with Renderer(size=(96, 96), samples=1) as renderer:
        assert covered(offscreen.draw(renderer)) > 0.005
