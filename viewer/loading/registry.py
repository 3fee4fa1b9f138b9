"""The formats that can be opened. Each is told by its content, and imported only when met."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, cast

from viewer.formats.contract import Loader
from viewer.model import ModelError
from viewer.resources.text import decode_text

HEAD_BYTES = 4096  # how much of a file its format is told by


class Format(NamedTuple):
    name: str
    package: str  # under viewer.formats
    extensions: tuple[str, ...]  # for dialogs and folders only
    recognises: Callable[[bytes], bool]

    def loader(self) -> Loader:
        return cast(Loader, import_module(f"viewer.formats.{self.package}"))


# The first match wins, so formats with a signature come before those with a mere look.
FORMATS = (
    Format("GLB", "gltf", (".glb", ".vrm"), lambda head: head.startswith(b"glTF")),
    Format("glTF", "gltf", (".gltf",), lambda head: decode_text(head).lstrip().startswith("{")),
)
EXTENSIONS = tuple(dict.fromkeys(extension for row in FORMATS for extension in row.extensions))


def identify(head: bytes) -> Format:
    """The format of a file that starts with `head`. Raises `ModelError`."""
    if not head:
        raise ModelError("the file is empty; export or copy it again")
    for row in FORMATS:
        if row.recognises(head):
            return row
    known = ", ".join(row.name for row in FORMATS)
    raise ModelError(f"not a model in a known format (it starts {head[:12]!r}); export it as one of: {known}")
