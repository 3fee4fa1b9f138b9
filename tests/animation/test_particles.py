import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.effects import effect, keyed
from viewer import Emitter, Event, Geometry, Material, ModelBuilder, Primitive, Track
from viewer.animation import clip_bounds, telling_time
from viewer.animation.emission import MOST_PARTICLES
from viewer.model.properties import numeric_fields

SLIDE = Track(0, "translation", [0, 4], [[0, 0, 0], [8, 0, 0]])


def test_a_fountain_at_rest_shows_its_steady_state():
    (batch,) = effect(rate=4, speed=2, gravity=10).particles
    ages = np.array([7, 5, 3, 1]) / 8
    assert_allclose(batch.positions, np.stack([0 * ages, -5 * ages**2, 2 * ages], axis=1), atol=1e-9)


def test_births_follow_the_integral_of_the_keyed_rate():
    (batch,) = effect(2, [keyed("rate", [0, 4], [0, 20])], rate=0, life=-1, speed=1).particles
    assert_allclose(2 - batch.positions[:, 2], np.sqrt((np.arange(10) + 0.5) / 2.5), atol=1e-3)


def test_nothing_is_born_while_the_rate_is_zero():
    rate = keyed("rate", [0, 1, 2], [0, 10, 0], "step")
    counts = [sum(len(batch.positions) for batch in effect(t, [rate]).particles) for t in (0.9, 1.5, 2, 2.7, 3.1)]
    assert counts == [0, 5, 10, 3, 0]


def test_a_time_looks_the_same_however_it_is_reached():
    fields = {"rate": 50, "speed": 1, "spread": 3, "area": (1, 1)}
    scrubbed = effect(3.3, **fields)
    elsewhere = scrubbed.particles[0].positions
    scrubbed.seek("cast", 1.25)
    assert np.array_equal(scrubbed.particles[0].positions, effect(1.25, **fields).particles[0].positions)
    assert not np.allclose(scrubbed.particles[0].positions[:10], elsewhere[:10])


@pytest.mark.parametrize(("follow", "places"), [("none", [2.5, 3.5]), ("position", [4, 4]), ("all", [4, 4])])
def test_particles_stay_where_they_were_born_unless_they_follow(follow, places):
    assert_allclose(effect(2, [SLIDE], rate=2, follow=follow).particles[0].positions[:, 0], places)


def test_inherited_velocity_keeps_pace_with_the_emitter():
    assert_allclose(effect(2, [SLIDE], rate=2, inherits_velocity=True).particles[0].positions[:, 0], 4)


def test_a_trail_is_born_by_distance():
    (batch,) = effect(2, [SLIDE], release="trail", rate=1, life=9).particles
    assert_allclose(batch.positions[:, 0], [0.5, 1.5, 2.5, 3.5])


def test_an_explosion_fills_its_cone_on_its_event():
    fields = {"release": "explosion", "event": "bang", "rate": 500, "speed": 2, "spread": np.pi / 2}
    events = [Event(0.5, "step"), Event(1, "Bang")]
    assert effect(0.9, events=events, **fields).particles == effect(2.1, events=events, **fields).particles == ()
    (batch,) = effect(1.5, events=events, **fields).particles
    assert_allclose(np.linalg.norm(batch.positions, axis=1), np.ones(500))
    assert_allclose(np.quantile(batch.positions[:, 2], [0, 0.5, 1]), np.linspace(0.5**0.5, 1, 3), atol=0.02)
    assert len(effect(3.5, [keyed("trigger", [3], [0])], **fields).particles[0].positions) == 500


def test_a_single_particle_is_renewed_only_if_it_loops():
    assert effect(2.25, release="single").particles == ()
    assert_allclose(effect(2.25, release="single", loop=True, speed=1).particles[0].positions, [[0, 0, 0.25]])


def test_looks_pass_through_the_mid_stop_and_follow_keys():
    fields = {"release": "single", "life": 4, "stops": (0, 0.25, 1), "width_mid": 5, "alpha_end": 0, "alpha_mid": 0.5}
    red = keyed("color_start", [0, 1], [[0, 0, 0], [1, 0, 0]])
    (batch,) = effect(0.5, [red], has_mid=True, **fields).particles
    assert_allclose(batch.sizes, [[3, 3]])
    assert_allclose(batch.colors, [[0.75, 0.5, 0.5, 0.75]])
    assert_allclose(effect(0.5, **fields).particles[0].sizes, [[1, 1]])


def test_a_flip_book_cycles_through_its_range():
    (batch,) = effect(rate=4, grid=(4, 2), first_frame=2, last_frame=4, fps=4).particles
    assert batch.frames.tolist() == [2, 4, 3, 2]


def test_homing_particles_arrive_as_they_die():
    assert_allclose(effect(rate=2, homing=True, target=(0, 8, 0)).particles[0].positions[:, 1], [6, 2])


def test_a_flood_is_thinned_over_its_whole_life():
    (batch,) = effect(rate=1e9, speed=1).particles
    assert MOST_PARTICLES / 2 <= len(batch.positions) <= MOST_PARTICLES
    assert np.ptp(batch.positions[:, 2]) > 0.99


def test_an_effect_opens_on_its_clip_and_is_framed_by_its_particles():
    model = effect(events=[Event(2, "bang")], release="explosion", event="bang", speed=10, width_end=2).model
    assert model.default_clip.name == "cast"
    assert 2 <= telling_time(model, "cast") < 3
    assert clip_bounds(model, "cast")[:, 1, 2].max() > 8


def test_impossible_values_are_repaired():
    model = effect(release="geyser", grid=(0, 2), life=float("nan")).model
    assert (model.emitters[0].release, model.emitters[0].grid, model.emitters[0].life) == ("fountain", (1, 1), 1)
    assert [(finding.code, finding.count) for finding in model.report.findings] == [("emitter-repaired", 3)]


def test_the_box_of_a_flat_particle_is_flat():
    bounds = effect(release="single", facing="ground", width_start=2, width_end=2).bounds()
    assert_allclose(bounds[1], [2**0.5, 0, 2**0.5])


def test_a_mesh_that_fades_in_is_pictured_once_it_shows():
    builder = ModelBuilder()
    ghost = builder.add_material(Material(alpha_mode="blend"))
    builder.add_node("ghost", mesh=builder.add_mesh("ghost", [Primitive(Geometry(np.eye(3)), material=ghost)]))
    for name, first in (("appear", 0), ("brighten", 0.5)):
        builder.add_clip(name, [Track(ghost, "base_color", [0, 1], [[1, 1, 1, first], [1, 1, 1, 1]], owner="material")])
    model = builder.build()
    assert telling_time(model, "appear") > 0.9
    assert telling_time(model, "brighten") == 0


@pytest.mark.filterwarnings("error")
def test_wild_numbers_leave_the_bounds_finite():
    random, wild = np.random.default_rng(0), [0, -1, 1e-30, 0.5, 3, 1e5, 1e14, -1e14, 3e38]
    for release in ("fountain", "trail", "explosion", "single") * 15:
        fields = {name: random.choice(wild, np.shape(rest)) for name, rest in numeric_fields(Emitter).items()}
        keys = [SLIDE, keyed("rate", [0, 3], random.choice(wild, 2)), keyed("trigger", [1], [0])]
        assert np.isfinite(effect(2, keys, release=release, loop=True, **fields).bounds()).all()
