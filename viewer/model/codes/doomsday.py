"""Finding codes about Doomsday's DED definitions."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "autoscale-ignored",
        "info",
        "Autoscale not applied",
        "`autoscale` needs the game's sprite.",
        "Give `Resize` to see the intended height.",
    ),
    Code(
        "ded-flag-unknown",
        "warning",
        "Unknown flag",
        "A flag or blend mode has no definition, and counts as 0.",
        "Use the nearest name given, or define it with `Flag`.",
    ),
    Code(
        "ded-include-missing",
        "warning",
        "Included file not found",
        "An `Include` matches no file, or one outside the pack.",
        "Correct the path, or name its folder with `--search`.",
        window_advice="Correct the path, or click Locate and pick the file.",
        remedy="locate",
    ),
    Code(
        "ded-mods-unknown",
        "warning",
        "Change to an unknown state",
        "`State Mods` names a state that is not defined before it.",
        "Include the game's states first.",
    ),
    Code(
        "definition-ignored",
        "info",
        "Setting not shown",
        "A definition uses a flag or value that is not shown, such as `movyaw` or `Shadow radius`.",
        "Nothing; see it in the game.",
    ),
    Code(
        "frame-unknown",
        "warning",
        "Frame not found",
        "A `Frame` is not in the submodel's file, whose first frame is shown.",
        "Use the nearest name given.",
    ),
    Code(
        "states-borrowed",
        "info",
        "States taken from the game",
        "The states came from an `Objects.ded` that the pack does not include.",
        "Nothing, if it is the right game's.",
    ),
    Code(
        "states-missing",
        "warning",
        "States not found",
        "States have no definition, so their times and order are guessed.",
        "Name the folder of the game's `Objects.ded` with `--search`.",
        window_advice="Click Locate, and pick the game's `Objects.ded`.",
        remedy="locate",
    ),
    Code(
        "submodel-missing",
        "error",
        "Submodel not found",
        "A submodel's `File` was not found, so its slot is empty.",
        "Name the pack's Models folder with `--search`.",
        window_advice="Click Locate, and pick the file in the pack's Models folder.",
        remedy="locate",
    ),
    Code(
        "submodel-unreadable",
        "error",
        "Submodel is damaged",
        "A submodel's file is not a sound MD2 or DMD.",
        "Export or copy it again.",
    ),
)

TOPIC = Topic("DED text", _CODES)
