"""ZIP archives (PK3 and PK4 among them), and the game folders that hold them."""

import re
import struct
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.model import ModelError, Report, limits
from viewer.resources.archives.archive import Archive, Inside, Member, read_span
from viewer.resources.locations import Folder, Location, Resource, file_at, fold, folders_above, unreadable
from viewer.resources.naming import shown
from viewer.resources.resolver import outside
from viewer.resources.text import decode_text

if TYPE_CHECKING:
    from zipfile import ZipInfo

SIGNATURES = (b"PK\3\4", b"PK\5\6")  # the second starts an empty archive
_LOCAL_HEADER = struct.Struct("<26xHH")  # the lengths of the name and the extra field that follow it
_STORED, _DEFLATED = 0, 8
_ENCRYPTED, _UTF_8 = 1, 0x800  # flags
_CODE_PAGE = bytes(range(256)).decode("cp437")  # what the ZIP specification gives names without that flag
_PACKS = (".pk3", ".pk4")
_GAME_FOLDERS = ("models", "def", "materials", "skins")
_AUTO_FOLDERS = tuple(("data", game, "auto") for game in ("jdoom", "jheretic", "jhexen"))
# Doomsday reads these by itself, and other definitions only through an Include.
_AUTO_DEFINITIONS = re.compile(r"([^/]*|(.*/)?@[^/]*|defs/[^/]+/auto/.*)\.ded")
_ESCAPING = re.compile(r"^/|^[a-z]:|(^|/)\.\.(/|$)")


def zip_index(path: Path) -> Mapping[str, Member]:
    files = [info for info in _directory(path) if not info.filename.endswith(("/", "\\"))]
    members: dict[str, Member] = {}
    for info in files:
        name = fold(_spelling(info)).replace("\\", "/").removeprefix("./")
        if _ESCAPING.search(name):
            raise ModelError(f"the entry {info.filename!r} leads outside the archive; pack it again", file=shown(path))
        if not name.startswith("__macosx/"):
            members[name] = partial(_member, path, info)
    try:
        limits.check("unpacked_bytes", sum(info.file_size for info in files))
    except ModelError as error:
        largest = max(files, key=lambda info: info.file_size).filename
        raise ModelError(error.message, file=shown(path), where=f"unpacked with {largest!r}") from error
    return members


def _spelling(info: "ZipInfo") -> str:
    """Many packers write UTF-8 names, or their system's code page, without a flag that says so."""
    # `filename` will not do: on Windows it has a slash for each byte 0x5C, even one that is half of a character.
    stored = info.orig_filename.partition("\0")[0]
    # The two differ where an extra field gives the name in Unicode.
    is_stated = info.flag_bits & _UTF_8 or info.filename.replace("\\", "/") != stored.replace("\\", "/")
    return info.filename if is_stated else decode_text(stored.encode("cp437"), code_page=_CODE_PAGE)


def _member(path: Path, info: "ZipInfo") -> tuple[int, Callable[[], bytes]]:
    return info.file_size, partial(_unpack, path, info)


def _unpack(path: Path, info: "ZipInfo") -> bytes:
    """Without `zipfile`, which would hold the pack open or else read its whole directory for each member."""
    if info.flag_bits & _ENCRYPTED or info.compress_type not in (_STORED, _DEFLATED):
        message = "is encrypted, or packed by a method other than Deflate; pack it again as a plain ZIP"
        raise ModelError(message, file=shown(path), where=info.filename)
    header = read_span(path, info.header_offset, _LOCAL_HEADER.size, info.filename)
    start = info.header_offset + len(header) + sum(_LOCAL_HEADER.unpack(header))
    data = read_span(path, start, info.compress_size, info.filename)
    with suppress(zlib.error):
        if info.compress_type == _DEFLATED:
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, info.file_size + 1)
        if len(data) == info.file_size and zlib.crc32(data) == info.CRC:
            return data
    raise ModelError(
        "does not match its size or checksum; copy the archive again", file=shown(path), where=info.filename
    )


def _directory(path: Path) -> list["ZipInfo"]:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
        raise ModelError(f"a damaged ZIP archive ({error}); copy it again", file=shown(path)) from error
    except OSError as error:
        raise unreadable(shown(path), error) from error


def loads_by_itself(member: str) -> bool:
    """Whether a folded path in a pack is that of a definition which the game reads unasked."""
    return _AUTO_DEFINITIONS.fullmatch(member) is not None


def declares_models(member: str) -> bool:
    """Whether the actors or entities in a member are also entries of its pack."""
    return loads_by_itself(member) or member.endswith(".def")


def folder_places(path: Path, report: Report | None) -> list[Location]:
    """A folder, then the packs in it and in its Doomsday Auto folders. Of two packs the later name wins."""
    top = Folder(path)
    places: list[Location] = [top]
    for folder in filter(None, (path, *map(top.spelled, _AUTO_FOLDERS))):
        names = [name for end in _PACKS for name in Folder(folder).names(end=end)]
        places += [Archive(folder / name, zip_index, report) for name in sorted(names, key=fold, reverse=True)]
    return places


def member_places(archive: Location, member: str) -> list[Location]:
    """A member's own folder, and any game root between that and the top of its archive."""
    folders = member.split("/")[:-1]
    roots = (folders[:depth] for depth in reversed(range(len(folders))) if folders[depth] in _GAME_FOLDERS)
    return [Inside(archive, "/".join(parts)) for parts in (folders, *roots) if parts]


def game_places(resource: Resource, report: Report) -> list[Location]:
    """The game root above a file, with its packs. For a file in a pack, the root is where the pack lies."""
    start = Path(resource.location)
    if resource.path is None:
        pack = next((above for above in start.parents if above.is_file()), None)
        return _root_places(pack.parent, report) if pack and pack.suffix.lower() in _PACKS else []
    roots = (root for folder, root in pairwise(folders_above(start)) if fold(folder.name) in _GAME_FOLDERS)
    return [place for root in roots for place in _root_places(root, report)]


def _root_places(root: Path, report: Report) -> list[Location]:
    """The user did not name this folder, so a pack in it that is a link to somewhere else is not read."""
    top, *packs = folder_places(root, report)
    places = [top]
    for pack in packs:
        if (file := file_at(Path(pack.location))) is None or top.holds(file):
            places.append(pack)
        else:
            message, folder = outside(Path(pack.location))
            report.add("file-outside", file.name, message, folder=folder)
    return places
