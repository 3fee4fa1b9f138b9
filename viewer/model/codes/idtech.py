"""Finding codes about id Tech models: Quake III's and The Dark Mod's."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "anim-missing",
        "warning",
        "Animation file not found",
        "A model declaration names an animation file that is absent.",
        "Name the game's folder with `--search`.",
        window_advice="Click Locate, and pick the animation file.",
        remedy="locate",
    ),
    Code(
        "clip-other-skeleton",
        "info",
        "Clip is for another skeleton",
        "An `.md5anim` beside the mesh has other joints, so it is not among the clips.",
        "If it is meant for this mesh, export both from one skeleton.",
    ),
    Code(
        "companion-missing",
        "warning",
        "Player part not found",
        "A part of a Quake III player, or its `animation.cfg`, was not found.",
        "Put it beside `lower.md3`.",
        window_advice="Put it beside `lower.md3`, or click Locate and pick it.",
        remedy="locate",
    ),
    Code(
        "companion-unreadable",
        "warning",
        "Companion file is damaged",
        "A part, detail level, skin, shader script or `animation.cfg` of an MD3 model is damaged, and was passed "
        "over in whole or part.",
        "Correct it, or copy it again.",
    ),
    Code(
        "declaration-missing",
        "warning",
        "Declaration not found",
        "A Dark Mod material, skin or inherited definition is named but declared nowhere.",
        "Name the game's folder with `--search`.",
        window_advice="Click Locate, and pick a file in the game's folder.",
        remedy="locate",
    ),
    Code(
        "declaration-unreadable",
        "warning",
        "Declarations are damaged",
        "A `.mtr`, `.skin` or `.def` file is damaged, so its declarations from that line on were passed over.",
        "Close the block that it names.",
    ),
    Code(
        "head-not-attached",
        "error",
        "Head not attached",
        "An entity's `def_head` is absent or damaged, or its `head_joint` is no joint.",
        "Correct the spawnarg, or name the game's folder with `--search`.",
        window_advice="Correct the spawnarg, or click Locate and pick a file in the game's folder.",
        remedy="locate",
    ),
    Code(
        "level-replaced",
        "warning",
        "Detail level replaced",
        "A detail stage's model is absent or damaged, so the first stage's is shown.",
        "Correct `model_lod_N`, or name the game's folder with `--search`.",
        window_advice="Correct `model_lod_N`, or click Locate and pick a file in the game's folder.",
        remedy="locate",
    ),
    Code(
        "loop-ignored",
        "info",
        "Clip repeats whole",
        "`animation.cfg` repeats only the end of a clip, which here repeats whole.",
        "Nothing.",
    ),
    Code(
        "subdivision-ignored",
        "info",
        "Subdivision not applied",
        "An LWO2 subdivision cage is drawn unsmoothed.",
        "Freeze it to see the smooth shape.",
    ),
)

TOPIC = Topic("Quake III and The Dark Mod", _CODES)
