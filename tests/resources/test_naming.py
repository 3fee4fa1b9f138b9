from pathlib import Path

import pytest

from viewer.model import Report
from viewer.resources.locations import Folder
from viewer.resources.naming import Typed, shown
from viewer.resources.resolver import Resolver


@pytest.mark.parametrize(
    ("here", "path", "expected"),
    [
        ("/people/me/work", "/people/me/work/a/b.png", "a/b.png"),
        ("/people/me/work", "/people/me/art/b.png", "../art/b.png"),
        ("/people/me/work", "/opt/games/nwn", "…/nwn"),
        ("/people/other", "/people/me/art/b.png", "~/art/b.png"),
        ("/", "/opt/games/nwn", "…/nwn"),
        ("/people/me/work", "/typed/models/b.png", "/typed/models/b.png"),
        ("/people/me/work", "/typed", "/typed"),
        ("/people/me/work", "/typed/other", "…/other"),
    ],
)
def test_a_path_is_absolute_only_as_far_as_it_was_typed(monkeypatch, here, path, expected):
    def local(name):
        return Path(name).absolute() if name.startswith("/") else Path(name)

    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(local("/people/me")))
    with Typed(frozenset([local("/typed/models")]), local(here)).naming():
        assert shown(local(path)) == str(local(expected))


def test_places_that_are_shown_alike_are_both_searched(tmp_path):
    folders = [tmp_path / "a/art", tmp_path / "b/art"]
    folders[1].mkdir(parents=True)
    (folders[1] / "m.bin").write_bytes(b"second")
    with Typed(frozenset(), Path(tmp_path.anchor)).naming():
        assert Resolver([Folder(folder) for folder in folders], Report()).read("m.bin", "") == b"second"
