"""Squares that hang on springs."""

from tests.support.scenes import CORNERS, INDICES, unlit
from viewer import Geometry, ModelBuilder, Primitive
from viewer.model import Track


def hanging(sway, *tracks, places=((0, 0, 0),)):
    """A white square at each place, all one mesh. A track is a node's property, its times and its values."""
    builder = ModelBuilder()
    builder.add_node("spare", mesh=builder.add_mesh("spare", [Primitive(Geometry(CORNERS[:3]))]), visible=False)
    primitive = Primitive(Geometry(CORNERS, sway=sway), INDICES, builder.add_material(unlit(1, 1, 1)))
    mesh = builder.add_mesh("square", [primitive])
    nodes = [builder.add_node(f"square{n}", mesh=mesh, translation=place) for n, place in enumerate(places)]
    builder.add_clip("move", [Track(nodes[0], *track) for track in tracks], duration=2.0)
    return builder.build()


def play(swayer, frames, seconds=1 / 60):
    instance = swayer.instance
    instance.seek("move", instance.time)
    swayer.advance(0)
    for _ in range(frames):
        instance.seek("move", instance.time + seconds)
        swayer.advance(seconds)
