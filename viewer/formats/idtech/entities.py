"""Reading `model` and `entityDef` declarations, with inheritance and LOD spawnargs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from viewer.formats.idtech.declarations import Declaration, Declarations, canonical
from viewer.formats.idtech.tokens import Tokens
from viewer.model import ModelError, Report, limits
from viewer.resources.number_text import finite_or

Vector = tuple[float, float, float]
_NUMBERS = range(1, 6)


@dataclass(frozen=True)
class LodStage:
    number: int | None  # None: beyond the hide distance
    distance: float  # it starts beyond this
    model: str = ""
    skin: str = ""
    offset: Vector = (0.0, 0.0, 0.0)
    shadows: bool = False

    @property
    def name(self) -> str:
        return "hidden" if self.number is None else f"stage {self.number}"


def lod_stages(spawnargs: Mapping[str, str]) -> list[LodStage]:
    """The stages that some distance reaches, nearest first."""
    model, skin = spawnargs.get("model", ""), spawnargs.get("skin", "")
    shadows = not _number(spawnargs.get("noshadows", ""))
    stages = [LodStage(0, 0.0, model, skin, shadows=shadows)]
    if _number(spawnargs.get("no_lod", "")):
        return stages
    hide = _number(spawnargs.get("hide_distance", ""))
    own_shadows = any(f"noshadows_lod_{number}" in spawnargs for number in _NUMBERS)
    for number in _NUMBERS:
        distance = _number(spawnargs.get(f"lod_{number}_distance", ""))
        if distance <= 0:
            continue
        stage = LodStage(
            number,
            hide - 1 if 1 < hide < distance else distance,
            spawnargs.get(f"model_lod_{number}") or model,
            spawnargs.get(f"skin_lod_{number}", skin),
            vector(spawnargs.get(f"offset_lod_{number}", "")),
            not _number(spawnargs.get(f"noshadows_lod_{number}", "")) if own_shadows else shadows,
        )
        # The last stage whose distance is passed wins, so one that starts no further away covers those before it.
        stages = [earlier for earlier in stages if earlier.distance < stage.distance] + [stage]
    if hide > 0:
        stages = [stage for stage in stages if stage.distance < hide] + [LodStage(None, hide)]
    return stages


def vector(text: str) -> Vector:
    x, y, z = map(_number, [*text.split(), "", "", ""][:3])
    return x, y, z


def _number(text: str) -> float:
    """As in the game, what is not a number counts as 0."""
    return finite_or(text, 0.0)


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
