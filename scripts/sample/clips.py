"""The animation. Each clip is a function from a phase, 0 to 1, to a pose, and loops."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .maths import TAU, Array, euler, ramp, rotate
from .skeleton import FINGERS, REST, SCARF, SIDES, TAIL, Pose

FPS = 30
HEEL = np.array([0, -0.06, -0.035])  # from the ankle: where a landing foot pivots


def swing(phase: float) -> float:
    return float(np.sin(TAU * phase))


def held(phase: float, start: float, end: float, fade: float) -> float:
    """1 between `start` and `end`, easing from and to 0 over `fade` just inside them."""
    return float(ramp(phase, start, start + fade) * ramp(phase, end, end - fade))


def step(pose: Pose, s: str, shift: Array, pitch: float = 0, toe_out: float = 0) -> None:
    """Put a foot `shift` from its rest. Positive pitch rolls it onto the ball, negative onto the heel."""
    ankle = REST.position(f"foot_{s}")
    pivot = REST.position(f"toe_{s}") if pitch > 0 else ankle + HEEL
    foot = euler(pitch, toe_out * SIDES[s])
    pose.reach(s, pivot + shift + rotate(foot, ankle - pivot))
    pose.orient(f"foot_{s}", foot)
    toe_pitch = pitch * float(ramp(shift[1], 0, 0.06)) if pitch > 0 else pitch
    pose.orient(f"toe_{s}", euler(toe_pitch, toe_out * SIDES[s]))


def stand(pose: Pose) -> None:
    for s, side in SIDES.items():
        step(pose, s, np.array([0.008 * side, 0, 0]), toe_out=10)


def curl(pose: Pose, s: str, degrees: float) -> None:
    for finger in FINGERS:
        for bone in (1, 2):
            if finger == "thumb":
                pose.turn(f"thumb_{bone}_{s}", x=degrees * 0.6)
            else:
                pose.turn(f"{finger}_{bone}_{s}", z=-degrees)


def hang_arm(pose: Pose, s: str, drop: float, forward: float, elbow: float, wrist: float = 0) -> None:
    pose.turn(f"upper_arm_{s}", z=-drop)
    pose.turn(f"upper_arm_{s}", x=-forward)
    pose.turn(f"forearm_{s}", y=-elbow)
    pose.turn(f"hand_{s}", y=-wrist)


def wag(pose: Pose, phase: float, degrees: float) -> None:
    """Each tail joint follows the one before, a little late."""
    for i, joint in enumerate(TAIL):
        sway = degrees * swing(phase - 0.09 * i)
        pose.turn(joint, y=sway * (1 - 0.15 * i), z=sway * 0.22 * i)


def flop_ears(pose: Pose, phase: float, degrees: float, back: float = 0) -> None:
    for s in SIDES:
        pose.turn(f"ear_{s}", x=degrees * swing(phase) - back, z=-degrees * 0.5 * swing(phase))
        pose.turn(f"ear_tip_{s}", x=degrees * 1.5 * swing(phase - 0.15) - back * 0.6)


def flutter(pose: Pose, phase: float, lift: float, sway: float) -> None:
    """The scarf only ever swings away from the chest."""
    for i, joint in enumerate(SCARF):
        pose.turn(joint, x=-lift * (1 + swing(phase - 0.16 * i)), z=sway)


def idle(phase: float) -> Pose:
    pose = Pose()
    breath, look = swing(2 * phase), held(phase, 0.25, 0.8, 0.16)
    pose.move("hips", x=0.012 * swing(phase), y=-0.01 + 0.004 * breath)
    pose.turn("hips", y=3 * swing(phase), z=2 * swing(phase))
    pose.turn("spine", z=-2.5 * swing(phase - 0.05))
    pose.turn("chest", x=-1.8 * swing(2 * phase - 0.08), y=3 * look)
    pose.turn("neck", y=5 * look, z=-2 * swing(phase - 0.12))
    pose.turn("head", x=-3 + 1.6 * swing(2 * phase - 0.2), y=10 * look, z=4 - 12 * held(phase, 0.3, 0.86, 0.18))
    for s in SIDES:
        pose.turn(f"shoulder_{s}", z=2 * swing(2 * phase - 0.1))
        hang_arm(pose, s, 15, 2 + 2.5 * swing(2 * phase - 0.2), 22 + 4 * swing(2 * phase - 0.3))
        curl(pose, s, 20)
    flop_ears(pose, 2 * phase - 0.35, 2)
    pose.turn("ear_R", y=20 * held(phase, 0.52, 0.62, 0.04), z=-14 * held(phase, 0.52, 0.62, 0.04))
    pose.turn("ear_tip_R", z=-18 * held(phase, 0.54, 0.66, 0.05))
    pose.turn(TAIL[0], y=-22)
    wag(pose, phase + 0.7, 12)
    flutter(pose, 2 * phase - 0.2, 1, 2 * swing(phase - 0.2))
    stand(pose)
    pose.morphs["smile"] = 1 - held(phase, 0.22, 0.82, 0.12)
    pose.morphs["blink"] = held(phase, 0.22, 0.3, 0.03) + held(phase, 0.72, 0.8, 0.03)
    return pose


@dataclass(frozen=True)
class Gait:
    """Lengths are in metres, angles in degrees and times in cycles. The left foot lands at 0."""

    stance: float  # how long a foot is down
    front: float  # where it lands
    back: float  # where it leaves
    lift: float
    push: float  # its pitch as it leaves
    crouch: float
    bounce: float
    highest: float  # when the hips peak
    lean: float
    arm_swing: float
    elbow: float
    vigour: float  # scales the secondary motion


WALK = Gait(
    stance=0.6, front=0.09, back=-0.16, lift=0.028, push=38, crouch=0.017,
    bounce=0.01, highest=0.29, lean=4, arm_swing=28, elbow=26, vigour=1,
)  # fmt: skip
RUN = Gait(
    stance=0.35, front=0.09, back=-0.18, lift=0.075, push=48, crouch=0.026,
    bounce=0.022, highest=0.41, lean=19, arm_swing=48, elbow=76, vigour=1.9,
)  # fmt: skip


def stride(pose: Pose, s: str, gait: Gait, phase: float) -> None:
    """A planted foot moves back at constant speed; a swinging one leaves and lands at that speed."""
    speed = (gait.back - gait.front) / gait.stance
    t = max(phase - gait.stance, 0) / (1 - gait.stance)
    z = gait.front + speed * phase - speed * float(ramp(t, 0, 1))
    y = gait.lift * np.sin(np.pi * t**0.85) ** 1.3
    if t == 0:
        down = phase / gait.stance
        pitch = gait.push * ramp(down, 0.5, 1.2) / ramp(1, 0.5, 1.2) - 14 * ramp(down, 0.25, 0)
    else:
        pitch = gait.push * (1 + 0.6 * np.sin(np.pi * t)) * ramp(t, 0.9, 0.1) - 14 * ramp(t, 0.55, 0.95)
    step(pose, s, np.array([0, y, z]), float(pitch))


def travel(gait: Gait, phase: float) -> Pose:
    pose = Pose()
    bob = 2 * (phase - gait.highest) + 0.25
    twist, vigour = swing(phase + 0.25), gait.vigour
    pose.move("hips", x=0.011 / vigour * swing(phase), y=gait.bounce * swing(bob) - gait.crouch)
    pose.turn("hips", x=gait.lean * 0.6, y=-7 * twist, z=3 * swing(phase))
    pose.turn("spine", x=gait.lean * 0.4, y=6 * twist, z=-3 * swing(phase - 0.04))
    pose.turn("chest", x=-1.2 * vigour * swing(bob - 0.1), y=7 * twist)
    pose.turn("neck", x=-gait.lean * 0.5, y=-3 * twist)
    pose.turn("head", x=-2 - gait.lean * 0.4 - 2 * swing(bob - 0.2), y=-2 * twist, z=2.5 * swing(phase - 0.15))
    for s, own in (("L", phase), ("R", (phase + 0.5) % 1)):
        stride(pose, s, gait, own)
        forward = gait.arm_swing * swing(own - 0.27) - 6 * vigour
        hang_arm(pose, s, 14, forward, gait.elbow + 14 * swing(own - 0.36), 10 * swing(own - 0.46))
        curl(pose, s, 24 * vigour)
    flop_ears(pose, bob - 0.3, 4 * vigour, back=14 * (vigour - 1))
    wag(pose, phase + 0.3, 9 / vigour)
    for i, joint in enumerate(TAIL):
        pose.turn(joint, x=3 * vigour * swing(bob - 0.3 - 0.11 * i) - 13 * (vigour - 1))
    flutter(pose, bob - 0.2, 3.5 * vigour, 4 * vigour * swing(phase - 0.2))
    pose.morphs["smile"] = float(vigour > 1) * (0.9 + 0.1 * swing(bob))
    pose.morphs["blink"] = float(vigour == 1) * held(phase, 0.6, 0.87, 0.11)
    return pose


def wave(phase: float) -> Pose:
    pose = Pose()
    up, late = held(phase, 0.03, 0.97, 0.19), held(phase, 0.07, 1, 0.21)
    beat, waving = 4 * phase, held(phase, 0.14, 0.86, 0.1)
    dip = held(phase, 0, 0.16, 0.08)  # anticipation
    pose.move("hips", x=0.016 * up, y=-0.012 - 0.014 * dip + 0.003 * waving * swing(beat))
    pose.turn("hips", z=-2 * up)
    pose.turn("spine", x=3 * dip, z=-4 * up)
    pose.turn("chest", y=4 * up, z=-4 * up + 1.2 * waving * swing(beat - 0.1))
    pose.turn("head", x=-3 + 5 * dip, y=-4 * late, z=-9 * late + 1.5 * waving * swing(beat - 0.25))
    hang_arm(pose, "L", 15 - 8 * late, 2 - 6 * late, 22)
    curl(pose, "L", 20)
    pose.turn("shoulder_R", z=10 * up)
    pose.turn("upper_arm_R", z=-15 + 50 * up + 5 * waving * swing(beat + 0.1))
    pose.turn("upper_arm_R", y=-28 * up)
    pose.turn("forearm_R", x=-50 * late, y=-22 * (1 - up), z=33 * late + 18 * waving * swing(beat))
    pose.turn("hand_R", x=-30 * late)
    pose.turn("hand_R", y=-8 * late - 20 * waving * swing(beat - 0.14))
    curl(pose, "R", 20 - 24 * late)
    flop_ears(pose, beat - 0.4, 3 * waving, back=10 * dip)
    pose.turn(TAIL[0], y=-22)
    wag(pose, 3 * phase, 6 + 8 * late)
    flutter(pose, beat - 0.3, 1.5 * waving, 5 * late)
    stand(pose)
    pose.morphs["smile"] = held(phase, 0.05, 0.97, 0.12)
    pose.morphs["blink"] = held(phase, 0.56, 0.78, 0.04)
    return pose


CLIPS: dict[str, tuple[Callable[[float], Pose], int]] = {  # with their lengths in frames
    "idle": (idle, 90),
    "walk": (partial(travel, WALK), 30),
    "run": (partial(travel, RUN), 20),
    "wave": (wave, 66),
}


def bake_all() -> dict[str, list[Pose]]:
    """A pose per frame; the last repeats the first."""
    return {
        name: [clip(frame % frames / frames) for frame in range(frames + 1)] for name, (clip, frames) in CLIPS.items()
    }
