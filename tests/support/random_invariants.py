"""What must hold whatever `random_user` has done, and which features it has reached."""

from collections import Counter
from dataclasses import replace

import numpy as np

from viewer import ModelInstance
from viewer.app.state.history import Snapshot
from viewer.app.tools.mixing.state import Mixing
from viewer.app.tools.retarget.state import playing
from viewer.app.viewport.picture import describe
from viewer.scene.description import CAMERA
from viewer.scene.evaluation import apply, edited
from viewer.scene.scene import Scene


def work_in(state):
    """All that undo restores. It leaves each object's clip playing, and its level of detail may follow the camera."""
    objects = tuple(replace(one, clip=None, pose="clip", level=None) for one in state.description.objects)
    return Snapshot(objects, state.review)


def check_scene_follows_description(state):
    """The scene has been changed step by step. One made afresh from its description must stand the same."""
    watches = any(one.look_at == CAMERA for one in state.description.objects)
    if state.document is None or state.of(Mixing).fading or watches:
        return False
    described, fresh = describe(state), Scene()
    instances = {}
    for one in described.objects:
        instances[one.name] = ModelInstance(edited(state.documents[one.name].as_read, one).model)
    apply(fresh, described, instances)
    state.pose()
    expected, found = fresh.triangles(), state.scene.triangles()
    size = np.abs(expected).max(initial=0)
    assert expected.shape == found.shape, described
    assert np.allclose(found, expected, atol=1e-4 * size, equal_nan=True), described
    return True


class Reach(Counter):
    """For each feature, how many steps changed it and left it in use."""

    def __init__(self):
        super().__init__()
        self._before = {}

    def note(self, state):
        objects, played = state.description.objects, playing(state)
        now = {
            "objects beside": [one.name for one in objects[1:] if one.parent is None],
            "objects on bones": [(one.name, one.bone) for one in objects if one.bone],
            "worn objects": [one.name for one in objects if one.worn],
            "retargeted clips": played and (played[0].source, played[1].name),
            "bone maps": [one.source.bone_map for one in objects if one.source.bone_map],
            "notes": state.review.notes,
            "verdicts": state.review.verdicts,
            "notes files": state.review.taken,
        }
        for document in state.documents.values():
            for applied in (one for one in document.applied if one.changed):
                now.setdefault(type(applied.edit).__name__, []).append(applied.edit)
        self.update(name for name, value in now.items() if value and value != self._before.get(name))
        self._before = now
