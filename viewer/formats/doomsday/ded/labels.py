"""The grammar of DED blocks: the field that each label sets, and how its value is written."""

from typing import Literal, NamedTuple

Syntax = Literal[
    "string",
    "path",  # a string, in the models' scheme unless it names one
    "integer",
    "number",
    "pair",
    "vector",
    "uniform",  # one number for all three components
    "height",  # one number for the second component
    "skins",  # up to eight integers in braces
    "flags",
    "sub",
]


class Label(NamedTuple):
    name: str
    field: str  # empty if the value is read and ignored
    syntax: Syntax
    prefix: str = ""  # of bare flag names


def _table(*labels: Label) -> dict[str, Label]:
    return {label.name.lower(): label for label in labels}


MODEL = _table(
    Label("ID", "id", "string"),
    Label("State", "state", "string"),
    Label("Off", "off", "integer"),
    Label("Sprite", "sprite", "string"),
    Label("Sprite frame", "sprite_frame", "integer"),
    Label("Group", "group", "flags", "mg_"),
    Label("Selector", "selector", "integer"),
    Label("Flags", "flags", "flags", "df_"),
    Label("Inter", "inter_mark", "number"),
    Label("Interpolate", "inter_range", "pair"),
    Label("Skin tics", "skin_tics", "integer"),
    Label("Scale", "scale", "uniform"),
    Label("Scale XYZ", "scale", "vector"),
    Label("Resize", "resize", "number"),
    Label("Offset", "offset", "height"),
    Label("Offset XYZ", "offset", "vector"),
    Label("Shadow radius", "shadow_radius", "number"),
    Label("Sub", "sub", "sub"),
    Label("Md2", "sub", "sub"),
)

SUBMODEL = _table(
    Label("File", "filename", "path"),
    Label("Frame", "frame", "string"),
    Label("Frame range", "frame_range", "integer"),
    Label("Skin", "skin", "integer"),
    Label("Skin file", "skin_filename", "path"),
    Label("Skin range", "skin_range", "integer"),
    Label("Offset XYZ", "offset", "vector"),
    Label("Flags", "flags", "flags", "df_"),
    Label("Transparent", "alpha", "number"),
    Label("Blending mode", "blend_mode", "flags", "bm_"),
    Label("Parm", "parm", "integer"),
    Label("Selskin mask", "sel_skin_mask", "integer"),
    Label("Selskin shift", "sel_skin_shift", "integer"),
    Label("Selskins", "sel_skins", "skins"),
    Label("Shiny skin", "shiny_skin", "path"),
    Label("Shiny", "shiny", "number"),
    Label("Shiny color", "shiny_color", "vector"),
    Label("Shiny reaction", "shiny_react", "number"),
)

STATE = _table(
    Label("ID", "id", "string"),
    Label("Flags", "flags", "flags", "statef_"),
    Label("Sprite", "sprite", "string"),
    Label("Frame", "frame", "integer"),
    Label("Tics", "tics", "integer"),
    Label("Next state", "next_state", "string"),
    Label("Action", "action", "string"),
    Label("Misc1", "misc1", "integer"),
    Label("Misc2", "misc2", "integer"),
    Label("Misc3", "misc3", "integer"),
    Label("Execute", "execute", "string"),
)

HEADER = _table(
    Label("Version", "version", "integer"),
    Label("Common model flags", "common_flags", "flags", "df_"),
    Label("Default model scale", "default_scale", "number"),
    Label("Default model offset", "default_offset", "number"),
    Label("Model path", "", "string"),
    *(Label(f"{kind} prefix", "", "string") for kind in ("Thing", "State", "Sprite", "Sfx", "Mus", "Text")),
)

FLAG = _table(Label("ID", "id", "string"), Label("Value", "value", "integer"), Label("Info", "", "string"))
