"""Finding codes about clips."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "channel-ignored",
        "info",
        "Some animation not played",
        "A channel drives something that is not shown.",
        "Nothing.",
    ),
    Code(
        "clip-bones-unmatched",
        "warning",
        "Clip has bones the model lacks",
        "A lending file's bones are paired by name, and some that the model lacks are left out.",
        "Rename the bones, if they are meant to match.",
    ),
    Code(
        "clip-dropped",
        "error",
        "Clip left out",
        "A clip could not be read, or has an impossible length.",
        "Export it again.",
    ),
    Code(
        "clip-file-skipped",
        "error",
        "Clip file not used",
        "A file named to lend clips cannot be read, has none, or moves no bone of this model by name or as a humanoid.",
        "Check the file, and its bones' names.",
    ),
    Code(
        "clip-skeleton-mismatch",
        "warning",
        "Retargeting is doubtful",
        "A lending file's skeleton could not be paired with the model's for certain, so its clips may look wrong.",
        "Correct the bones in the Retarget tab, save the map, and give it as `--bone-map`.",
        window_advice="Check the bones in the Retarget tab.",
    ),
    Code(
        "foot-slide",
        "warning",
        "Foot slides",
        "Check: a planted foot moves over 6% of the figure's size along the ground. Feet are the ends of limbs that "
        "are low at rest, reach the floor and lift off it. A figure that falls or gets up is not judged, nor is a "
        "clip inherited from another model; one from `--clips-from` is. Under a clip that plays in place, the "
        "ground runs as most planted feet do, or turns with them in a turn on the spot. The value is in model "
        "units.",
        "Match the root's speed to the stride, or pin the foot while it is down.",
        window_advice="Click Fix to pin the foot, or match the root's speed to the stride in the source.",
    ),
    Code(
        "frame-count-wrong",
        "error",
        "Frame count is wrong",
        "A BVH file holds more or fewer frames than it says. The whole ones are played. It is an error if more than "
        "one is missing.",
        "If the take ends early, copy it again.",
        graded="error or warning",
    ),
    Code(
        "frame-time-repaired",
        "warning",
        "Frame rate repaired",
        "A BVH file's frame time is impossible, so 30 frames a second are played.",
        "Correct `Frame Time`.",
    ),
    Code(
        "interpolation-approximated",
        "warning",
        "Curves played as straight lines",
        "COLLADA keys that are cardinal, B-spline, or curved without tangents are joined by straight lines.",
        "Bake the animation.",
    ),
    Code(
        "key-not-finite",
        "warning",
        "Broken keys skipped",
        "Keys with unusable times or values were skipped.",
        "Delete or bake them.",
    ),
    Code(
        "keys-out-of-order",
        "warning",
        "Keys out of order",
        "Key times went backwards, and were sorted.",
        "Bake the clip.",
    ),
    Code(
        "keys-outside-clip",
        "warning",
        "Keys outside every clip",
        "An FBX curve has keys that no take reaches, so that part never plays.",
        "Lengthen the take, or delete the keys.",
    ),
    Code(
        "loop-pop",
        "warning",
        "Loop pops",
        "Check: a clip nearly loops, but a bone that moves something drawn ends over 5°, or 2% of the figure's "
        "size, from its start, beyond what one frame's motion explains. The root's travel and turning do not count, "
        "nor does a step key's jump. A clip counts as a loop if it ends on the move as it began, if one end frame "
        "is at fault, or if a lone bone falls short, in a gait or on its way back, and the clip does not start from "
        "a stance that others end in. The value is in degrees, or in model units for a bone that only shifts.",
        "If the clip should loop, copy its first pose to its last frame.",
        window_advice="If the clip should loop, click Fix, or copy its first pose to its last frame.",
    ),
    Code(
        "rotation-jump",
        "warning",
        "Rotation jumps",
        "Check: among close, evenly spaced keys, one is over 20° off its neighbours, and turns the bone far faster "
        "than the rest of its track does. The value is in degrees.",
        "Delete the key, or run an Euler filter on the curve and bake again.",
        window_advice="Click Fix to smooth it, or delete the key in the source.",
    ),
    Code(
        "track-dropped",
        "error",
        "Track left out",
        "A track is damaged, or does not fit what it drives.",
        "Export the clip again.",
    ),
    Code(
        "track-duplicate",
        "warning",
        "Two tracks drive one thing",
        "Two tracks drive one property; the first is used.",
        "Remove one.",
    ),
)

TOPIC = Topic("Clips", _CODES)
