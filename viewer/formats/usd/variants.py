"""Variant selections as entries: `set=variant` or `/prim/set=variant`, and several joined by commas."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pxr import Sdf, Usd

from viewer.formats.usd.stage import Stage
from viewer.model import ModelError
from viewer.model.errors import unknown_name


def choices(usd: Any) -> list[str]:
    return list(dict.fromkeys(choice for _, choice in _offers(usd)))


def choose(stage: Stage) -> None:
    """Make the request's selections, and list the entries."""
    request, builder = stage.request, stage.builder
    listed = choices(stage.usd)
    if isinstance(request.entry, str) and "=" in request.entry:
        entry = request.entry
    elif (position := request.chosen(listed, "variant")) is not None:
        entry = listed[position]
    else:
        if listed:
            stage.report.add("other-scenes", "variants", f"there are {len(listed)} variants; pick one with --entry")
        return
    made = [choice.strip() for choice in entry.split(",")]
    for choice in made:
        _select(stage.usd, choice)
    # The window picks one entry at a time, so each further selection is also offered on top of those made.
    sets: dict[str, set[tuple[Any, str]]] = defaultdict(set)  # those that each choice selects in
    for prim, choice in _offers(stage.usd):
        sets[choice].add((prim.GetPath(), choice.partition("=")[0]))
    further = [
        ",".join([*(kept for kept in made if kept not in sets or not sets[kept] <= sets[choice]), choice])
        for choice in sets
        if choice not in made
    ]
    builder.entry, builder.entry_kind = ",".join(made), "variant"
    builder.entries = tuple(dict.fromkeys([*listed, builder.entry, *further]))


def _offers(usd: Any) -> Iterator[tuple[Any, str]]:
    for prim in usd.Traverse(Usd.TraverseInstanceProxies()):
        if prim.HasVariantSets():
            for name in prim.GetVariantSets().GetNames():
                yield from ((prim, f"{name}={variant}") for variant in prim.GetVariantSet(name).GetVariantNames())


def _select(usd: Any, choice: str) -> None:
    """In the session layer, on every prim that offers it."""
    prims = [prim for prim, offer in _offers(usd) if choice in (offer, f"{prim.GetPath()}/{offer}")]
    if not prims:
        raise ModelError(unknown_name("variant", choice, choices(usd)))
    # An instance takes no opinions about its insides.
    instances = {
        path
        for prim in prims
        if prim.IsInstanceProxy()
        for path in prim.GetPath().GetParentPath().GetPrefixes()
        if usd.GetPrimAtPath(path).IsInstance()
    }
    name, _, variant = choice.rpartition("/")[2].partition("=")
    session, paths = usd.GetSessionLayer(), [prim.GetPath() for prim in prims]
    with Sdf.ChangeBlock():
        for path in instances:
            Sdf.CreatePrimInLayer(session, path).instanceable = False
        for path in paths:
            Sdf.CreatePrimInLayer(session, path).variantSelections[name] = variant
