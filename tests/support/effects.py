"""Models that are nothing but an emitter."""

import numpy as np

from viewer import Emitter, ModelBuilder, ModelInstance, Track


def keyed(name, times, values, interpolation="linear"):
    return Track(0, name, times, np.reshape(values, (len(times), -1)), interpolation, owner="emitter")


def effect(time=None, tracks=(), events=(), **fields):
    """An instance, `time` into a clip of four seconds, or at rest."""
    builder = ModelBuilder()
    builder.add_node("source", emitter=builder.add_emitter(Emitter("sparks", **fields)))
    builder.add_clip("cast", list(tracks), duration=4, events=events)
    instance = ModelInstance(builder.build())
    if time is not None:
        instance.seek("cast", time)
    return instance
