"""Finding codes about Neverwinter Nights models."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "emitter-approximated",
        "info",
        "Particles simplified",
        "An emitter uses something that is drawn more simply than in its engine, such as a curved flight or a bounce.",
        "Nothing; judge the details in the engine.",
    ),
    Code(
        "emitter-not-drawn",
        "warning",
        "Particles not drawn",
        "An emitter is of a kind that is not drawn: lightning, or one that throws models.",
        "Nothing; see it in the engine.",
    ),
    Code(
        "hak-missing",
        "warning",
        "Hak not found",
        "A module lists a hak that was not found.",
        "Name its folder with `--search`.",
        window_advice="Click Locate, and pick the hak.",
        remedy="locate",
    ),
    Code(
        "palette-missing",
        "info",
        "Palette not found",
        "A palette that colours layered (PLT) textures was not found, so tints stand in.",
        "Name the game's folder with `--search`.",
        window_advice="Click Locate, and pick the palette or the archive that holds it.",
        remedy="locate",
    ),
    Code(
        "part-not-worn",
        "error",
        "Body part not worn",
        "A body part is damaged, is not named like one, or has no bone to hang on.",
        "Open the part by itself.",
    ),
    Code(
        "player-dressed",
        "info",
        "Skeleton was given body parts",
        "Lists the parts that a bare skeleton was given, and the kinds not found.",
        "Name the game or their folder with `--search`.",
        window_advice="If parts are missing, click Locate and pick one, or the archive that holds them.",
        remedy="locate",
    ),
    Code(
        "reference-missing",
        "info",
        "Attached model not found",
        "A model that a reference node attaches was not found.",
        "Nothing for `fx_ref`, which is empty; else use `--search`.",
        window_advice="Nothing for `fx_ref`, which is empty; else click Locate, and pick the model.",
        remedy="locate",
    ),
    Code(
        "reference-skipped",
        "warning",
        "Attached model left out",
        "An attached model is damaged, contains itself, or is one too many.",
        "Correct the reference node.",
    ),
    Code(
        "supermodel-missing",
        "warning",
        "Supermodel not found",
        "A supermodel is absent, damaged or part of a loop, so its clips are missing.",
        "Name the game or its folder with `--search`.",
        window_advice="Click Locate, and pick the supermodel or the archive that holds it.",
        remedy="locate",
    ),
    Code(
        "texture-still",
        "info",
        "Animated texture shown still",
        "The game animates this texture. A ripple shows its picture, and a flip-book with no `fps` its first cell.",
        "Nothing.",
    ),
)

TOPIC = Topic("Neverwinter Nights", _CODES)
