"""The humanoid bones of VRM 1.0: their names and their hierarchy."""

from itertools import pairwise

SIDES = ("left", "right")
FINGERS = {
    "Thumb": ("Metacarpal", "Proximal", "Distal"),
    **dict.fromkeys(("Index", "Middle", "Ring", "Little"), ("Proximal", "Intermediate", "Distal")),
}
ARM = ("UpperArm", "LowerArm", "Hand")
LEG = ("UpperLeg", "LowerLeg", "Foot")


def _parents() -> dict[str, str | None]:
    chains = [["hips", "spine", "chest", "upperChest", "neck", "head", "jaw"]]
    for side in SIDES:
        chains.append(["head", side + "Eye"])
        chains.append(["hips", *(side + part for part in (*LEG, "Toes"))])
        chains.append(["upperChest", *(side + part for part in ("Shoulder", *ARM))])
        chains += [[side + "Hand", *(side + finger + part for part in parts)] for finger, parts in FINGERS.items()]
    return {"hips": None} | {bone: parent for chain in chains for parent, bone in pairwise(chain)}


PARENTS = _parents()  # a rig that lacks a bone's parent hangs it on the next one up
BONES = tuple(PARENTS)  # parents first
# VRM also requires `spine`, but a table that lacks it can still take a clip.
REQUIRED = ("hips", "head", *(side + part for side in SIDES for part in (*LEG, *ARM)))


def mirrored(name: str) -> str:
    """The same bone of the other side; one in the middle is its own."""
    for side, other in (SIDES, SIDES[::-1]):
        if name.startswith(side):
            return other + name.removeprefix(side)
    return name
