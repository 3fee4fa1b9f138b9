"""Where Neverwinter Nights keeps its files, in the order in which the game looks."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from viewer.model import ModelError, Report
from viewer.resources.archives.archive import Archive
from viewer.resources.archives.bioware import erf_index, key_index
from viewer.resources.archives.gff import NO_STRREF, LocalizedText, read_gff
from viewer.resources.archives.tlk import talk_text
from viewer.resources.locations import Folder, Location, fold
from viewer.resources.text import decode_text

BLUEPRINTS = {".utc": "creature", ".bic": "creature", ".uti": "item", ".utp": "placeable", ".utd": "door"}

_GAME = "Neverwinter Nights"
_INSTALLS = (
    f"~/.local/share/Steam/steamapps/common/{_GAME}",
    f"~/.steam/steam/steamapps/common/{_GAME}",
    f"~/Library/Application Support/Steam/steamapps/common/{_GAME}",
    f"C:/Program Files (x86)/Steam/steamapps/common/{_GAME}",
    f"C:/Program Files (x86)/GOG Galaxy/Games/{_GAME} Enhanced Edition",
    f"C:/GOG Games/{_GAME} Enhanced Edition",
    f"~/GOG Games/{_GAME} Enhanced Edition/game",
    "~/Beamdog Library/00785",
    "~/Beamdog Library/00829",
    "C:/GOG Games/NWN Diamond",
    "C:/NeverwinterNights/NWN",
)
_USER_FOLDERS = (f"~/Documents/{_GAME}", f"~/OneDrive/Documents/{_GAME}", f"~/.local/share/{_GAME}")

# Each is listed with the winner first.
_KEYS = ("data/nwn_retail.key", "data/nwn_base.key", "xp3.key", "xp2patch.key", "xp2.key", "xp1patch.key", "xp1.key")
_KEYS_OF_1_69 = ("patch.key", "chitin.key")
_TEXTURE_PACKS = tuple(
    f"{folder}/{pack}_tpa.erf"
    for folder in ("data/txpk", "texturepacks")
    for pack in ("xp2_tex", "xp1_tex", "textures", "tiles")
)
_HAK_FOLDERS = ("", "hak", "data/hk")
_TALK_FOLDERS = ("", "tlk", "data/tlk", "data", *(f"lang/{code}/data" for code in ("en", "de", "fr", "es", "it", "pl")))
_CUSTOM_TALK = 0x01000000  # the number of the first line of a module's own talk table


def blueprint_kind(file_name: str) -> str:
    """Such as `creature`, by the extension. Empty for any other file."""
    return BLUEPRINTS.get(fold(file_name).removesuffix(".json")[-4:], "")


class TalkTables:
    """The game's `dialog.tlk` and a module's own talk table, sought around an archive, in `others` and in the game."""

    def __init__(self, path: Path, others: Sequence[Path]) -> None:
        self._folders = [path, *_around(path, others)]
        self._game, self._custom = self._find("dialog"), None
        with suppress(ModelError):  # only a module has one
            if description := Archive(path, erf_index).exact(["module.ifo"]):
                self._custom = self._find(read_gff(description.read()).root.text("Mod_CustomTlk"))

    def text(self, name: LocalizedText) -> str:
        """Its own text, in English if it has that, else its line of a talk table. Empty if there is neither."""
        if own := next((text for _, text in sorted(name.texts.items()) if text), ""):
            return own
        table = self._custom if name.strref & _CUSTOM_TALK else self._game
        return talk_text(table, name.strref & ~_CUSTOM_TALK) if table and name.strref != NO_STRREF else ""

    def _find(self, stem: str) -> Path | None:
        spellings = [f"{inside}/{stem}.tlk" for inside in _TALK_FOLDERS if re.fullmatch(r"[^/\\:\0]+", stem)]
        return next((table for folder in self._folders for table in _existing(folder, spellings)), None)


def default_places(report: Report | None) -> list[Location]:
    """The user folder and the install of this computer."""
    return [place for folder in _game_folders() for place in game_places(folder, report)]


def is_game_folder(path: Path) -> bool:
    """Whether this is an install or a user folder."""
    return bool(_existing(path, (*_KEYS, *_KEYS_OF_1_69, "nwn.ini", "override")))


def game_places(path: Path, report: Report | None) -> list[Location]:
    """Of an install or a user folder. In 1.69 one folder is both."""
    return [
        *(Folder(folder) for top in _existing(path, ["development"]) for folder in _with_subfolders(top)),
        *(Archive(hak, erf_index, report) for hak in _patch_haks(path)),
        *map(Folder, _existing(path, ["override", "ovr"])),
        *(Archive(pack, erf_index, report) for pack in _existing(path, _TEXTURE_PACKS)),
        *(Archive(key, key_index, report) for key in _existing(path, (*_KEYS, *_KEYS_OF_1_69))),
    ]


def erf_places(path: Path, report: Report | None, others: Sequence[Path]) -> list[Location]:
    """The archive, after its haks if it is a module. Haks are sought around it, in `others` and in the game."""
    archive = Archive(path, erf_index, report)
    notes = report or Report()
    haks: list[Location] = []
    for name in _hak_names(archive, notes):
        spellings = [f"{inside}/{name}.hak" for inside in _HAK_FOLDERS]
        if found := [hak for folder in _around(path, others) for hak in _existing(folder, spellings)]:
            haks.append(Archive(found[0], erf_index, notes))
        else:
            notes.add("hak-missing", path.name, f"'{name}.hak' was not found; name its folder with --search")
    return [*haks, archive]


def _around(archive: Path, others: Sequence[Path]) -> list[Path]:
    return [archive.absolute().parent, archive.absolute().parent.parent, *others, *_game_folders()]


def _with_subfolders(top: Path) -> Iterator[Path]:
    """At any depth, each before its own, by name. Hidden ones, such as a repository's, and links are left out."""
    for folder, inside, _ in os.walk(top):
        inside[:] = sorted((name for name in inside if not name.startswith(".")), key=fold)
        yield Path(folder)


def _hak_names(archive: Archive, report: Report) -> list[str]:
    description = archive.exact(["module.ifo"])
    if description is None:
        return []
    try:
        module = read_gff(description.read()).root
        # Modules from before the list existed name one hak at the top.
        names = [hak.text("Mod_Hak") for hak in module.structs("Mod_HakList") or [module]]
    except ModelError as error:
        report.add("archive-unreadable", description.where, f"{error}; the module's haks are not searched")
        return []
    return list(dict.fromkeys(filter(None, names)))


def _patch_haks(folder: Path) -> list[Path]:
    names: list[str] = []
    for settings in filter(None, (Folder(folder).any_case([name]) for name in ("userpatch.ini", "nwnpatch.ini"))):
        rows = re.findall(r"(?im)^[ \t]*PatchFile(\d{1,9})[ \t]*=[ \t]*(\S.*)", decode_text(settings.read()))
        names += [name.rstrip() for _, name in sorted(rows, key=lambda row: int(row[0]))]
    return _existing(folder, (f"patch/{name}.hak" for name in names))


def _game_folders() -> list[Path]:
    return [*_first(("NWN_HOME", "NWN_USER_DIRECTORY"), _USER_FOLDERS), *_first(("NWN_ROOT",), _INSTALLS)]


def _first(variables: Sequence[str], usual: Sequence[str]) -> list[Path]:
    """The folder that a variable names. Only when none is set, the first usual one that exists."""
    named = [os.environ[variable] for variable in variables if os.environ.get(variable)]
    return [Path(path) for path in map(os.path.expanduser, named or usual) if os.path.isdir(path)][:1]  # noqa: PTH112


def _existing(folder: Path, names: Iterable[str]) -> list[Path]:
    """Those of the paths that exist below `folder`, in any letter case."""
    place = Folder(folder)
    return list(filter(None, (place.spelled([part for part in name.split("/") if part]) for name in names)))
