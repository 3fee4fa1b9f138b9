"""A stage's layers: finding each under the rule for what a model may read, and copying it for the library.

The library is given only the copies that `rewriter.py` makes, in a folder of their own. So it follows no path of the
user's, maps no file that an export may empty, and has no earlier copy to take for a newer one.
"""

import codecs
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from viewer.formats.contract import DAMAGED, REMEDY, Request
from viewer.formats.usd.packages import Package
from viewer.model import Image, ModelError, limits
from viewer.model.errors import PastLimit
from viewer.resources.archives.archive import Inside
from viewer.resources.locations import Folder, Location, Resource
from viewer.resources.resolver import Resolver

_PATIENCE = 60.0  # seconds that one step of the library may take, and so many more for each byte read
_PATIENCE_PER_BYTE = 2e-6
_FIRST_TILE = "1001"


@dataclass(frozen=True)
class _Layer:
    resource: Resource
    resolver: Resolver  # which looks beside the layer first
    copy: Path  # its bytes as they came


class Layers:
    def __init__(self, request: Request, folder: Path) -> None:
        self._request, self._report, self._folder = request, request.builder.report, folder
        self._layers: list[_Layer] = []
        self._numbers: dict[str, int | None] = {}  # by identity
        self._assets: dict[str, tuple[int, str]] = {}  # by token: the layer that names it, and by what name
        self._packages: list[Package] = []
        self._resolvers: dict[str, Resolver] = {}  # by the location of a folder
        self._patience = _PATIENCE
        self._reading = 0

    def copy(self) -> Path:
        """Copy every layer, and give the root's copy. Raises `ModelError` if that one cannot be read."""
        self._numbers[self._request.resource.identity()] = self._add(self._request.resource, self._request.data)
        command = [sys.executable, "-P", str(Path(__file__).with_name("rewriter.py")), str(self._folder)]
        search = os.pathsep.join(filter(None, sys.path))
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env={**os.environ, "PYTHONPATH": search, "PXR_WORK_THREAD_LIMIT": "1", "TF_DEBUG": ""},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            try:
                self._serve(process)
            finally:
                process.kill()
        return self._folder / "0.usdc"

    def image(self, token: str, asked_by: str) -> Image:
        """The picture that an `Sdf.AssetPath` names. In the copies its `path` is only a token."""
        number, name = self._assets.get(token, (0, token))
        if "<UDIM>" in name:
            self._report.add("material-approximated", asked_by, f"of the UDIM tiles, only {_FIRST_TILE} is drawn")
        resolver, name = self._within(self._layers[number].resolver, name.replace("<UDIM>", _FIRST_TILE), asked_by)
        return resolver.image(name, asked_by)

    def reworded(self, message: str) -> str:
        """One of the library's messages on one line, naming the user's files in place of their copies."""

        def named(match: re.Match[str]) -> str:
            return self._layers[int(match[1])].resource.name if int(match[1]) < len(self._layers) else ""

        message = re.sub(r"Error in '.*?' at line \d+ in file \S+ : ", "", message)
        for folder in (self._folder.resolve(), self._folder):
            message = message.replace(str(folder), ".").replace(folder.as_posix(), ".")
        message = re.sub(r",?@anon:[^@]*@", "", message)
        message = re.sub(r"\.[\\/](?:given-)?(\d+)\.usd[ac]", named, message)
        return " ".join(message.split()).strip("'")[:300]

    def _serve(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        with open(process.stdout.fileno(), "rb", closefd=False) as lines:
            while True:
                watchdog = threading.Timer(self._patience, process.kill)
                watchdog.start()
                try:
                    line = lines.readline()
                finally:
                    watchdog.cancel()
                if not line.endswith(b"]\n") and not line.endswith(b"]\r\n"):
                    where = self._layers[self._reading].resource.name if self._reading else ""
                    raise ModelError(f"the USD library gave up on it: {DAMAGED}; {REMEDY}", where=where)
                verb, *arguments = json.loads(line)
                if verb == "done":
                    return
                answer = getattr(self, f"_on_{verb}")(*arguments)
                with suppress(OSError):  # the next read tells that it has died
                    process.stdin.write(json.dumps(answer).encode() + b"\n")

    def _on_open(self, number: int) -> str:
        self._reading = number
        return str(self._layers[number].copy)

    def _on_layer(self, owner: int, name: str) -> int | None:
        asked_by = self._layers[owner].resource.name
        resolver, name = self._within(self._layers[owner].resolver, name, asked_by)
        if (resource := resolver.file(name, asked_by, "layer-missing")) is None:
            return None
        if (identity := resource.identity()) not in self._numbers:
            self._numbers[identity] = None
            try:
                self._numbers[identity] = self._add(resource, resource.read())
            except PastLimit:
                raise
            except ModelError as error:
                self._report.add("layer-unreadable", resource.name, error.message)
        return self._numbers[identity]

    def _on_asset(self, owner: int, name: str) -> str:
        token = f"./asset-{len(self._assets)}"
        self._assets[token] = owner, name
        return token

    def _on_limit(self, limit: limits.Limit, amount: int) -> None:
        limits.check(limit, amount)

    def _on_failed(self, number: int, message: str) -> None:
        message = f"{DAMAGED} ({self.reworded(message)}); {REMEDY}"
        if number == 0:
            raise ModelError(message)
        self._report.add("layer-unreadable", self._layers[number].resource.name, message)

    def _add(self, resource: Resource, data: bytes) -> int:
        if data.startswith(b"PK"):
            resource = self._package(resource, data).root()
            data = resource.read()
        data = data.removeprefix(codecs.BOM_UTF8)
        if not data.startswith((b"PXR-USDC", b"#usda")):
            if resource.name.lower().endswith((".mtlx", ".abc")):
                raise ModelError("MaterialX and Alembic files are not read; export their content as USD")
            raise ModelError(f"not a USD layer (it starts {data[:12]!r}); {REMEDY}")
        number = len(self._layers)
        copy = self._folder / f"given-{number}.{'usda' if data.startswith(b'#') else 'usdc'}"
        copy.write_bytes(data)
        self._patience += len(data) * _PATIENCE_PER_BYTE
        self._layers.append(_Layer(resource, self._resolver(self._places_of(resource)), copy))
        return number

    def _package(self, resource: Resource, data: bytes) -> Package:
        self._packages.append(Package(resource, data))
        limits.check("nesting", sum(package.holds(resource) for package in self._packages), resource.name)
        return self._packages[-1]

    def _within(self, resolver: Resolver, name: str, asked_by: str) -> tuple[Resolver, str]:
        """Where to look for a name such as `car.usdz[paint.png]`, and for what."""
        outer, _, inner = name.partition("[")
        is_packaged = outer.lower().endswith(".usdz") and inner.endswith("]")
        if not is_packaged or (resource := resolver.file(outer, asked_by, "layer-missing")) is None:
            return resolver, name
        known = next((package for package in self._packages if package.location == resource.location), None)
        return self._within(self._resolver([known or self._package(resource, resource.read())]), inner[:-1], asked_by)

    def _places_of(self, resource: Resource) -> list[Location]:
        """The folder that a layer lies in, on disk or in a package or archive."""
        if resource.path:
            return [Folder(Path(os.path.normpath(resource.path.parent)))]
        archives = [place for place in self._request.resolver.places if not isinstance(place, Inside)]
        for place in (*reversed(self._packages), *archives):
            if place.holds(resource):
                folder = resource.location.removeprefix(f"{place.location}/").rpartition("/")[0]
                return [Inside(place, folder), place] if folder else [place]
        return []

    def _resolver(self, places: list[Location]) -> Resolver:
        key = places[0].location if places else ""
        if key not in self._resolvers:
            self._resolvers[key] = self._request.resolver.starting_in(places)
        return self._resolvers[key]
