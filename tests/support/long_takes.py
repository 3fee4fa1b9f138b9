"""Generated takes of any length, in which every joint moves at every frame, as in real capture."""

import numpy as np

from tests.support import mocap
from tests.support.gltf import Gltf

EDITED_JOINT, EDIT_DEGREES = "LeftLowerArm", 30


class Take:
    """The figure of `mocap`, with a tail that makes up the number of joints. In `edited` frames one joint is turned."""

    def __init__(self, frames, fps=120, joints=51, *, edited=(), seed=0):
        self.frames, self.fps, self.edited = frames, fps, list(edited)
        skeleton = mocap.joints(fingers=True)
        tail = [(f"Tail{n}", f"Tail{n - 1}" if n else "Hips", (0, 0, -4)) for n in range(joints - len(skeleton))]
        self.joints = list(_depth_first(skeleton + tail, None))[:joints]
        self.names = [name for name, _, _ in self.joints]
        self._waves = np.random.default_rng(seed).uniform(0.5, 3, (joints, 2, 3))

    def degrees(self, joint, frames):
        """(frames, 3) about Z, X and Y."""
        speeds, phases = self._waves[joint]
        degrees = 8 * np.sin(frames[:, None] / self.fps * speeds + phases)
        if self.names[joint] == EDITED_JOINT:
            degrees[np.isin(frames, self.edited), 0] += EDIT_DEGREES
        return degrees

    def hips(self, frames):
        return self.joints[0][2] + np.sin(frames[:, None] / self.fps * (0.3, 2, 0.2)) * (50, 1, 50)

    def write_bvh(self, path):
        with path.open("wb") as file:
            header = f"HIERARCHY\n{self._block(*self.joints[0])}MOTION\nFrames: {self.frames}\n"
            file.write(f"{header}Frame Time: {1 / self.fps:.8f}\n".encode())
            for frames in np.array_split(np.arange(self.frames), self.frames // 4096 + 1):
                angles = [self.degrees(joint, frames) for joint in range(len(self.joints))]
                file.write(_text(np.hstack([self.hips(frames), *angles])))
        return path

    def write_glb(self, path, *, skinned=False):
        gltf, frames, count = Gltf(), np.arange(self.frames), len(self.joints)
        gltf.binary = bytearray()  # which grows in place
        for name, _, offset in self.joints:
            children = [index for index, joint in enumerate(self.joints) if joint[1] == name]
            gltf.add("nodes", name=name, translation=offset, **({"children": children} if children else {}))
        if skinned:
            random = np.random.default_rng(0)
            influences = {
                "JOINTS_0": gltf.accessor(np.arange(120_000).reshape(-1, 4) * count // 120_000, "u2"),
                "WEIGHTS_0": gltf.accessor(np.full((30_000, 4), 0.25)),
            }
            gltf.add("nodes", name="body", mesh=gltf.mesh(random.uniform(-50, 50, (30_000, 3)), influences), skin=0)
            gltf.add("skins", joints=list(range(count)))
        times = gltf.accessor(frames / self.fps)
        outputs = [gltf.accessor(quaternions(self.degrees(joint, frames))) for joint in range(count)]
        samplers = [{"input": times, "output": output} for output in (*outputs, gltf.accessor(self.hips(frames)))]
        targets = [*({"node": node, "path": "rotation"} for node in range(count)), {"node": 0, "path": "translation"}]
        channels = [{"sampler": number, "target": target} for number, target in enumerate(targets)]
        gltf.add("animations", name="take", samplers=samplers, channels=channels)
        return gltf.write(path)

    def _block(self, name, parent, offset):
        children = "".join(self._block(*joint) for joint in self.joints if joint[1] == name)
        end = "End Site\n{\nOFFSET 0 1 0\n}\n"
        channels = "3" if parent else "6 Xposition Yposition Zposition"
        return (
            f"{'JOINT' if parent else 'ROOT'} {name}\n{{\nOFFSET {' '.join(map(str, offset))}\n"
            f"CHANNELS {channels} Zrotation Xrotation Yrotation\n{children or end}}}\n"
        )


def quaternions(degrees):
    """From angles about Z, X and Y, of which Y turns first."""
    (sz, sx, sy), (cz, cx, cy) = np.sin(np.radians(degrees.T) / 2), np.cos(np.radians(degrees.T) / 2)
    x, y = cz * sx * cy - sz * cx * sy, cz * cx * sy + sz * sx * cy
    return np.column_stack([x, y, sz * cx * cy + cz * sx * sy, cz * cx * cy - sz * sx * sy])


def _depth_first(skeleton, parent):
    for joint in skeleton:
        if joint[1] == parent:
            yield joint
            yield from _depth_first(skeleton, joint[0])


def _text(rows):
    """Numbers under 100 as "+12.3456", many times faster than `savetxt`."""
    whole = np.rint(np.abs(rows) * 1e4).astype(np.int32)
    text = np.empty((*rows.shape, 9), np.uint8)
    text[...] = list(b"+00.0000 ")
    text[..., 0] = np.where(rows < 0, ord("-"), ord("+"))
    for place in (7, 6, 5, 4, 2, 1):
        whole, digit = np.divmod(whole, 10)
        text[..., place] += digit.astype(np.uint8)
    text[:, -1, -1] = ord("\n")
    return text.tobytes()
