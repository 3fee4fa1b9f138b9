"""What `model` and `entityDef` declarations say, with all they inherit."""

from dataclasses import dataclass, field
from itertools import pairwise

from viewer.formats.idtech.declarations import Declaration, Declarations, canonical
from viewer.formats.idtech.lod import Vector
from viewer.formats.idtech.tokens import Tokens
from viewer.model import ModelError, Report, limits


@dataclass(frozen=True)
class Anim:
    name: str
    file: str
    events: tuple[tuple[int, str], ...]  # by frame, counted from 1
    declared_by: str


@dataclass
class ModelDef:
    name: str
    mesh: str = ""
    skin: str = ""
    offset: Vector = (0.0, 0.0, 0.0)
    anims: dict[str, Anim] = field(default_factory=dict)  # by name in lower case


def spawnargs_of(entity: Declaration, declarations: Declarations, report: Report) -> dict[str, str]:
    """By key in lower case."""
    spawnargs: dict[str, str] = {}
    for declaration in _lineage(entity, declarations, report):
        spawnargs |= declaration.pairs
    return spawnargs


def model_def(model: Declaration, declarations: Declarations, report: Report) -> ModelDef:
    result = ModelDef(model.name)
    for declaration in _lineage(model, declarations, report):
        try:
            _read_model(Tokens(declaration.body, declaration.line), declaration.name, result)
        except ModelError as error:
            error.file = declaration.file
            raise
    return result


def _parent_name(declaration: Declaration) -> str:
    if declaration.type == "entitydef":
        return declaration.pairs.get("inherit", "")
    words = declaration.words
    return next((name for key, name in pairwise(words) if key.lower() == "inherit"), "")


def _lineage(declaration: Declaration, declarations: Declarations, report: Report) -> list[Declaration]:
    """Its furthest ancestor first, and itself last."""
    lineage = [declaration]
    while name := _parent_name(lineage[-1]):
        limits.check("nesting", len(lineage), declaration.where)
        if any(canonical(name) == canonical(known.name) for known in lineage):
            loop = " > ".join([*(known.name for known in lineage), name])
            raise ModelError(f"it inherits in a loop ({loop}); remove one `inherit`", where=lineage[-1].where)
        if (parent := declarations.find(declaration.type, name)) is None:
            message = f"it inherits from {name!r}, which is not declared; name the game's folder with --search"
            report.add("declaration-missing", lineage[-1].name, message)
            break
        lineage.append(parent)
    return lineage[::-1]


def _read_model(tokens: Tokens, name: str, model: ModelDef) -> None:
    while tokens:
        match tokens.take().lower():
            case "mesh":
                model.mesh = tokens.take("a mesh's path")
            case "skin":
                model.skin = tokens.take("a skin's name")
            case "offset":
                model.offset = tokens.vector()
            case "anim":
                anim = _read_anim(tokens, name)
                model.anims[anim.name.lower()] = anim
            case "inherit":
                tokens.take("a model's name")
            case "channel":
                while tokens.take("')'") != ")":
                    pass


def _read_anim(tokens: Tokens, declared_by: str) -> Anim:
    name, file = tokens.take("an anim's name"), tokens.take("an anim's path")
    while tokens.accept(","):  # further files, which the game's scripts blend with the first
        tokens.take("an anim's path")
    events = []
    if tokens.accept("{"):
        while not tokens.accept("}"):
            if tokens.take("'}'").lower() == "frame":
                frame, words = tokens.integer(), []
                while tokens.on_same_line() and (tokens.peek() or "").lower() not in ("frame", "}"):
                    words.append(tokens.take())
                events.append((frame, " ".join(words)))
    return Anim(name, file, tuple(events), declared_by)
