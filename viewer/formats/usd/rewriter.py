"""A program that rewrites a stage's layers as fresh crates, which name nothing but each other.

The library crashes on some damaged files and opens any path that a layer names, so only this process parses a user's
bytes. It is run as a script, and imports nothing of the package. `layers.py` is the other end of its pipes.

Each line out is a JSON list, a verb and its arguments, and is answered with one line:

    open N                  the file that holds layer N as it came
    layer N NAME            the number of the layer that layer N calls NAME, or null
    asset N NAME            the token that stands for a picture
    limit KIND AMOUNT       null, unless the process is ended
    failed N MESSAGE        null; layer N is left empty
    done
"""

import json
import math
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pxr import Sdf, Tf, Usd

_MEMORY = 3 << 30  # bytes, and so many more for each byte of a layer
_MEMORY_PER_BYTE = 100
_LISTS = ("explicitItems", "addedItems", "prependedItems", "appendedItems", "deletedItems", "orderedItems")


def ask(*message: object) -> Any:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()
    return json.loads(sys.stdin.readline())


class Rewriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._waiting = [0]
        self._layers: dict[str, Any] = {}  # by the name of its crate
        self._sizes: dict[tuple[str, Any], int] = {}
        self._memory = _MEMORY

    def run(self) -> None:
        while self._waiting:
            number = self._waiting.pop()
            if (name := f"./{number}.usdc") not in self._layers:
                self._layers[name] = self._rewritten(number)
        ask("limit", "nodes", self._size("./0.usdc", Sdf.Path.absoluteRootPath))
        self._layers.clear()
        stage = Usd.Stage.Open(str(self._folder / "0.usdc"))  # if composing crashes, let it be here
        for prim in stage.TraverseAll():
            prim.GetAppliedSchemas()
        ask("done")

    def _rewritten(self, number: int) -> Any:
        source, target = Path(ask("open", number)), str(self._folder / f"{number}.usdc")
        self._allow_memory(source.stat().st_size * _MEMORY_PER_BYTE)
        layer = Sdf.Layer.CreateAnonymous(".usda")
        try:
            # Unlike a transfer, this leaves behind any spec that `_repoint` would not reach.
            Sdf.CopySpec(Sdf.Layer.FindOrOpen(str(source)), Sdf.Path.absoluteRootPath, layer, Sdf.Path.absoluteRootPath)
            self._repoint(layer, number)
            layer.Export(target)
        except (Tf.ErrorException, TypeError, UnicodeError) as error:
            ask("failed", number, getattr(error.args[-1], "commentary", str(error)))
            layer = Sdf.Layer.CreateAnonymous(".usda")
            layer.Export(target)
        return layer

    def _allow_memory(self, more: int) -> None:
        """A damaged count must not take all of the machine's memory, where the system can prevent that."""
        self._memory += more
        if sys.platform != "win32":
            import resource

            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (self._memory, resource.getrlimit(resource.RLIMIT_DATA)[1]))

    def _layer(self, owner: int, name: str) -> str:
        """What to call a layer instead, or nothing if it is not to be had."""
        if (number := ask("layer", owner, name)) is None:
            return ""
        self._waiting.append(number)
        return f"./{number}.usdc"

    def _repoint(self, layer: Any, number: int) -> None:
        offsets = [Sdf.LayerOffset(each.offset, each.scale) for each in layer.subLayerOffsets]
        below: dict[str, Any] = {}
        for name, offset in zip(list(layer.subLayerPaths), offsets, strict=False):
            if found := self._layer(number, name):
                below.setdefault(found, offset)
        layer.subLayerPaths = list(below)
        for position, offset in enumerate(below.values()):
            layer.subLayerOffsets[position] = offset
        paths: list[Any] = []
        layer.Traverse(Sdf.Path.absoluteRootPath, paths.append)
        for path in paths:
            if path.IsPrimPropertyPath():
                attribute = layer.GetAttributeAtPath(path)
                if attribute and attribute.typeName.scalarType == Sdf.ValueTypeNames.Asset:
                    self._repoint_attribute(attribute, number)
            elif prim := layer.GetPrimAtPath(path):
                self._repoint_prim(prim, number)

    def _repoint_prim(self, prim: Any, number: int) -> None:
        for key in ("references", "payload"):
            if prim.HasInfo(key):
                arcs = prim.GetInfo(key)
                repointed = type(arcs)()
                for kind in _LISTS[:1] if arcs.isExplicit else _LISTS[1:]:
                    setattr(repointed, kind, self._arcs(getattr(arcs, kind), number))
                prim.SetInfo(key, repointed)
        if prim.HasInfo("clips"):
            sets = prim.GetInfo("clips").items()
            prim.SetInfo("clips", {name: self._clips(clips, number) for name, clips in sets if isinstance(clips, dict)})

    def _arcs(self, arcs: Any, number: int) -> list[Any]:
        kept = []
        for arc in arcs:
            if (name := arc.assetPath and self._layer(number, arc.assetPath)) or not arc.assetPath:
                kept.append(type(arc)(name, arc.primPath, arc.layerOffset))
        return list({repr(arc): arc for arc in kept}.values())

    def _clips(self, clips: dict[str, Any], number: int) -> dict[str, Any]:
        """A set of value clips, with any template spelled out."""
        kept = {key: value for key, value in clips.items() if not key.startswith("template")}
        if "assetPaths" in clips:
            names = [self._layer(number, asset.path) or "./missing.usdc" for asset in clips["assetPaths"]]
            kept["assetPaths"] = Sdf.AssetPathArray(names)
        elif frames := [(time, at) for time, name in _template(clips) if (at := self._layer(number, name))]:
            from pxr import Vt

            offset = clips.get("templateActiveOffset", 0)
            kept["assetPaths"] = Sdf.AssetPathArray([name for _, name in frames])
            kept["active"] = Vt.Vec2dArray([(time + offset, index) for index, (time, _) in enumerate(frames)])
            kept["times"] = Vt.Vec2dArray([(time, time) for time, _ in frames])
        manifest = kept.pop("manifestAssetPath", None)
        if manifest and (name := self._layer(number, manifest.path)):
            kept["manifestAssetPath"] = Sdf.AssetPath(name)
        return kept

    def _repoint_attribute(self, attribute: Any, number: int) -> None:
        """The library looks for the file whenever such a value is read. Only one picture at rest is ever used."""
        layer, path = attribute.layer, attribute.path
        value = attribute.default
        if value is None and (times := layer.ListTimeSamplesForPath(path)):
            value = layer.QueryTimeSample(path, times[0])
        attribute.ClearInfo("timeSamples")
        if isinstance(value, Sdf.AssetPath):
            attribute.default = Sdf.AssetPath(value.path and ask("asset", number, value.path))
        elif isinstance(value, Sdf.AssetPathArray):
            attribute.ClearDefaultValue()

    def _size(self, name: str, path: Any) -> int:
        """About how many prims lie at and below a path once it is composed, so that a bomb is never unfolded."""
        if (name, path) not in self._sizes:
            self._sizes[name, path] = 0  # a cycle adds nothing
            layer = self._layers[name]
            prim = layer.GetPrimAtPath(path)
            own = self._prim_size(name, prim) if prim else 0
            self._sizes[name, path] = own + sum(self._size(below, path) for below in layer.subLayerPaths)
        return self._sizes[name, path]

    def _prim_size(self, name: str, prim: Any) -> int:
        size = 1 + sum(self._size(name, child.path) for child in prim.nameChildren)
        if prim.path == Sdf.Path.absoluteRootPath:
            return size
        for arc in (*prim.referenceList.GetAppliedItems(), *prim.payloadList.GetAppliedItems()):
            target = arc.assetPath or name
            if path := arc.primPath or self._layers[target].GetDefaultPrimAsPath():
                size += max(self._size(target, path) - 1, 0)
        for path in (*prim.inheritPathList.GetAppliedItems(), *prim.specializesList.GetAppliedItems()):
            size += max(self._size(name, path) - 1, 0)
        for choices in prim.variantSets.values():
            size += max((self._prim_size(name, choice.primSpec) - 1 for choice in choices.variantList), default=0)
        return size


def _template(clips: dict[str, Any]) -> Iterator[tuple[float, str]]:
    """The time and name of each clip that a pattern such as `walk.###.usd` stands for."""
    template = clips.get("templateAssetPath", "")
    start, end, stride = (clips.get(f"template{key}", 0) for key in ("StartTime", "EndTime", "Stride"))
    if stride > 0 and (marks := re.search(r"#+(\.(#+))?(?=[^#]*$)", template)):
        count = math.floor((end - start) / stride + 1e-6) + 1
        ask("limit", "nodes", count)
        for time in (start + step * stride for step in range(count)):
            digits = f"{time:0{len(marks[0])}.{len(marks[2] or '')}f}"
            yield time, template[: marks.start()] + digits + template[marks.end() :]


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)  # a hierarchy may be any depth
    Rewriter(Path(sys.argv[1])).run()
