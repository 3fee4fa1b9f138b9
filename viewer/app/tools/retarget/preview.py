"""The source's skeleton and the character's, playing side by side at one height."""

import math

import numpy as np
from imgui_bundle import ImVec2, imgui

from viewer.animation import sample
from viewer.app.tools.retarget.state import Rig
from viewer.app.ui import theme, widgets
from viewer.app.ui.widgets import Rectangle
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.maths import Floats, Ints
from viewer.model import Clip

_FILL = 0.84  # of the box's height, taken by the headroom
_HEADROOM = (1.16, 2.0)  # the least and the most, in heights of the figure
_REACH = 9.0  # logical pixels from a joint within which the pointer is on it
_MOST_LINKS = 300  # of those outside the map
_SAMPLES = 8  # poses that tell where up and the ground are
_SPINE = ("hips", "spine", "chest", "upperChest", "neck", "head")
_LEG = ("leftUpperLeg", "leftLowerLeg", "leftFoot")


class StickFigure:
    """One rig in one clip. The view follows its hips, and starts from its front whatever the file's axes."""

    def __init__(self, rig: Rig, clip: Clip) -> None:
        self._rig, self._clip = rig, clip
        skeleton = Skeleton.of(rig.model)
        mapped = list(rig.bones.values())
        self._joints: Ints = np.union1d(skeleton.joints, np.array(mapped, int))
        links = np.stack([skeleton.heads, skeleton.tails], axis=1)[~skeleton.tethers]
        in_map = np.isin(links[:, 1], mapped)
        self._links = [
            (theme.FAINT, links[~in_map][:_MOST_LINKS].tolist()),
            (theme.BONE, links[in_map].tolist()),
        ]
        self._root = [rig.bones["hips"]] if "hips" in rig.bones else self._joints
        poses = np.stack([self._positions(time) for time in np.linspace(0, clip.duration, _SAMPLES, endpoint=False)])
        self._axes, self._height = _axes(rig, poses), _height(rig, poses[0, self._joints], poses[0])
        self._floor = float((poses[:, mapped if "leftFoot" in rig.bones else self._joints] @ self._axes[:, 1]).min())
        top = float((poses[:, self._joints] @ self._axes[:, 1]).max())
        self.headroom = float(np.clip((top - self._floor) / self._height, *_HEADROOM))  # for ears, horns and jumps

    def _positions(self, time: float) -> Floats:
        positions: Floats = sample(self._rig.model, self._clip, time)[0, :, 3, :3]
        return positions

    def draw(
        self, box: Rectangle, time: float, turn: float, zoom: float, slot: str | None, headroom: float
    ) -> int | None:
        """`turn` is in radians. A `zoom` above 1 closes in on the slot's bone. Returns the joint under the pointer."""
        left, top, right, bottom = box
        points = self._positions(time) @ self._axes
        flat = np.stack([points[:, 0] * math.cos(turn) + points[:, 2] * math.sin(turn), points[:, 1]], axis=1)
        chosen = self._rig.bones.get(slot or "")
        centre = np.array([flat[self._root, 0].mean(), self._floor + headroom * self._height / 2])
        near = flat[chosen] if chosen is not None else centre
        centre += (near - centre) * (1 - 1 / zoom**2)
        scale = zoom * _FILL * (bottom - top) / (headroom * self._height)
        places = np.nan_to_num((flat - centre) * (scale, -scale) + ((left + right) / 2, (top + bottom) / 2))
        at = [ImVec2(x, y) for x, y in places.clip(-1e5, 1e5).tolist()]

        canvas = imgui.get_window_draw_list()
        canvas.push_clip_rect((left, top), (right, bottom), True)
        ground = (top + bottom) / 2 + (centre[1] - self._floor) * scale
        canvas.add_line((left + 8, ground), (right - 8, ground), theme.HOVER)
        for colour, links in self._links:
            for head, tail in links:
                canvas.add_line(at[head], at[tail], colour, 1.5 if colour == theme.BONE else 1.0)
        if chosen is not None:
            canvas.add_circle_filled(at[chosen], 3.5, theme.SELECTION)
            x, y = places[chosen]
            widgets.mark(f"retarget:joint:{self._rig.side}", (x - 1, y - 1, x + 1, y + 1))
        pointed = self._pointed(places) if imgui.is_item_hovered() else None
        if pointed is not None:
            canvas.add_circle(at[pointed], 5, theme.TEXT)
        canvas.pop_clip_rect()
        return pointed

    def _pointed(self, places: Floats) -> int | None:
        pointer = imgui.get_mouse_pos()
        distances = np.linalg.norm(places[self._joints] - (pointer.x, pointer.y), axis=1)
        return int(self._joints[distances.argmin()]) if distances.min() <= _REACH else None


def _axes(rig: Rig, poses: Floats) -> Floats:
    """(3, 3), whose columns are right, up and towards the viewer. Up is the axis that the body mostly stands along."""
    upright: Floats = rig.model.space.upright()[:3, :3]
    if not {"head", "leftFoot", "leftUpperLeg", "rightUpperLeg"} <= rig.bones.keys():
        return upright
    at = {slot: poses[:, node] @ upright for slot, node in rig.bones.items()}
    standing = (at["head"] - at["leftFoot"]).mean(axis=0)
    axis = int(np.abs(standing).argmax())
    up = np.eye(3)[axis] * np.sign(standing[axis])
    across = at["leftUpperLeg"][0] - at["rightUpperLeg"][0]
    across -= up * (across @ up)
    if not (length := np.linalg.norm(across)):
        return upright
    axes: Floats = upright @ np.stack([across / length, up, np.cross(across / length, up)], axis=1)
    return axes


def _height(rig: Rig, joints: Floats, positions: Floats) -> float:
    """Along the bones where they are known, so that a clip that starts in a crouch is drawn no larger."""
    if not {"hips", "head", *_LEG} <= rig.bones.keys():
        return float(np.ptp(joints, axis=0).max()) or 1.0
    chains = (positions[[rig.bones[slot] for slot in chain if slot in rig.bones]] for chain in (_SPINE, _LEG))
    return 1.1 * sum(float(np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()) for chain in chains) or 1.0
