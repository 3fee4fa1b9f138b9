"""Finding codes about XNA content."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "bind-pose-absent",
        "warning",
        "Bind pose not stored",
        "An XNB of the Better Skinned sample was exported away from its bind pose, which it does not store.",
        "Put the model that was exported in the bind pose beside it.",
    ),
    Code(
        "conversion-loss",
        "warning",
        "Lost in an earlier conversion",
        "A CNJ file records that its converter dropped or approximated something.",
        "Open the source glTF to compare.",
    ),
    Code(
        "conversion-note",
        "info",
        "Note from the converter",
        "A CNJ file records a remark by its converter.",
        "Nothing.",
    ),
    Code(
        "effect-approximated",
        "info",
        "Effect simplified",
        "An XNA effect is drawn more simply than in its game: a custom shader, a second texture, a cube map or a "
        "reversed alpha test.",
        "Nothing.",
    ),
    Code(
        "skeleton-absent",
        "info",
        "Weights without a skeleton",
        "An XNB mesh has weights but no skinning data, so it is drawn rigid.",
        "Build it with a skinned model processor.",
    ),
    Code(
        "tag-dropped",
        "warning",
        "Game's own data not read",
        "An XNB tag has a layout that only its game knows. The geometry shows, without any animation in the tag.",
        "Open the source model, or build it with a stock processor.",
    ),
)

TOPIC = Topic("XNA", _CODES)
