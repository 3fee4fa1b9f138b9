"""Finding codes about files and textures."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "archive-unreadable",
        "warning",
        "Archive is damaged",
        "An archive among the places searched is damaged, or lacks a BIF file, so it was passed over.",
        "Copy it again, or repair the install.",
    ),
    Code(
        "data-ignored",
        "info",
        "Extra data in the file",
        "A binary STL file goes on after its last facet, or the rows of an ASCII PLY file hold more values than its "
        "header declares.",
        "If something is missing, export it again.",
    ),
    Code(
        "extension-ignored",
        "info",
        "Feature of the file not read",
        "The file uses an extension that is not read.",
        "Nothing, unless the model looks wrong.",
    ),
    Code(
        "file-not-checked",
        "error",
        "File could not be checked",
        "`rigscope check` could not read the file, or the process reading it died.",
        "Open the file by itself, and follow the message.",
    ),
    Code(
        "file-outside",
        "warning",
        "File is outside the model's folder",
        "The model names a file outside the places that it may read, so the file was not read.",
        "If you trust the model, name that folder with `--search`.",
        window_advice="If you trust the model, click Allow.",
        remedy="allow",
    ),
    Code(
        "file-substituted",
        "warning",
        "File found under another path",
        "A named file was found under another path, case or extension.",
        "Correct the path; an engine may not guess.",
    ),
    Code(
        "ktx2-unavailable",
        "warning",
        "KTX2 texture not shown",
        "A KTX2 texture was left out, or its fallback used.",
        '`pip install "rigscope[ktx2]"`',
        window_advice='Install KTX2 support with `pip install "rigscope[ktx2]"`, and start again.',
    ),
    Code(
        "other-scenes",
        "info",
        "File has other scenes",
        "The file has more scenes than the one shown.",
        "Pick one with `--entry`.",
        window_advice="Pick one from the list at the top left.",
    ),
    Code(
        "text-encoding-assumed",
        "info",
        "Text encoding was guessed",
        "A name is not Unicode and its file states no encoding, so it was read as Windows-1252.",
        "If the name looks wrong, give its code page with `--encoding`.",
        window_advice="If the name looks wrong, pick its code page under File > Text encoding.",
    ),
    Code(
        "texture-missing",
        "warning",
        "Texture not found",
        "An image file was not found.",
        "Name its folder with `--search`.",
        window_advice="Click Locate, and pick the image.",
        remedy="locate",
    ),
    Code(
        "texture-oversized",
        "warning",
        "Texture is too large",
        "An image is larger than the OpenGL driver takes, and is drawn smaller.",
        "Scale it down.",
    ),
    Code(
        "texture-unreadable",
        "warning",
        "Texture is damaged",
        "An image, or the reference to it, is damaged.",
        "Save the image again.",
    ),
    Code(
        "workspace-file-missing",
        "warning",
        "Workspace's file not found",
        "A file that the workspace names was not found, so it is left out. The workspace keeps all that it says of it.",
        "Name its folder with `--search`.",
        window_advice="Click Locate, and pick the file.",
        remedy="locate",
    ),
    Code(
        "workspace-name-missing",
        "warning",
        "Workspace names what a model lacks",
        "The workspace names a clip, a bone or the like that its model does not have, so that choice is passed over.",
        "Restore the file that had it, or choose again in the window and save.",
    ),
)

TOPIC = Topic("Files and textures", _CODES)
