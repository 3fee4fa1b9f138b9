"""The envelope of a CNJ document, and the binary sidecars that it names."""

from viewer.formats.cursor import Cursor
from viewer.formats.fields import Fields, parse_json
from viewer.model import ModelError
from viewer.model.errors import NotAModel
from viewer.resources.resolver import Resolver


def check_envelope(root: Fields, kind: str, versions: tuple[int, ...]) -> None:
    if (found := root.text("type")) != kind:
        error = NotAModel if kind == "Model" and found else ModelError
        raise error(f"this CNJ file holds {found!r}, not {kind!r}; open the model that uses it")
    if (version := root.integer("cnjVersion")) not in versions:
        raise ModelError(f"CNJ version {version} is not supported; convert it to version {versions[-1]}")
    if "sourceFile" in root:
        raise ModelError(f"a CNJ {kind} cannot have a sourceFile; open {root.text('sourceFile')!r} itself")


def read_document(resolver: Resolver, name: str, asked_by: str) -> Fields:
    return parse_json(resolver.read(name, asked_by))


class Sidecar(Cursor):
    """The file that `owner[key]` names."""

    def __init__(self, resolver: Resolver, owner: Fields, key: str) -> None:
        name = owner.text(key)
        super().__init__(resolver.read(name, f"{owner.where}.{key}".lstrip(".")), repr(name))

    def integer(self) -> int:
        return int(self.value("i"))
