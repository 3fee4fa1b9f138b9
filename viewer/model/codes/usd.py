"""Finding codes about USD stages."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "composition-error",
        "warning",
        "Layers do not fit together",
        "A USD reference, payload or other arc names a prim that is not there, or leads in a circle. It is left out.",
        "Mend the arc in the layer that is named.",
    ),
    Code(
        "layer-missing",
        "error",
        "Layer not found",
        "A USD sublayer, reference, payload or value clip was not found. What it holds is left out.",
        "Put it where the stage names it, or name its folder with `--search`.",
        remedy="locate",
        window_advice="Put it where the stage names it, or click Locate.",
    ),
    Code(
        "layer-unreadable",
        "error",
        "Layer not read",
        "A layer of a USD stage is damaged, or is MaterialX or Alembic. What it holds is left out.",
        "Export or copy it again, as USD.",
    ),
    Code(
        "prim-ignored",
        "info",
        "Part of the stage not read",
        "A USD prim is of a type that is not read, such as physics, sound or render settings.",
        "Nothing, unless the model looks wrong.",
    ),
)

TOPIC = Topic("USD", _CODES)
