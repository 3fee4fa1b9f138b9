import unicodedata

import pytest

from tests.support.gltf import encoded
from viewer.model import ModelError, Report
from viewer.resources.locations import Folder
from viewer.resources.naming import Typed
from viewer.resources.resolver import Resolver

RED = [[[255, 0, 0, 255]]]


@pytest.fixture(autouse=True)
def _typed(tmp_path):
    with Typed.among([tmp_path]).naming():
        yield


def put(path, data=b"found"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def resolver(*folders):
    report = Report()
    return Resolver([Folder(folder) for folder in folders], report), report


def test_the_exact_path_wins_and_is_not_reported(tmp_path):
    put(tmp_path / "data/mesh.bin", b"exact")
    put(tmp_path / "mesh.bin", b"bare")
    files, report = resolver(tmp_path)
    assert files.read("./data/mesh.bin", "buffers[0]") == b"exact"
    assert report.findings == []


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Data/Mesh.BIN", "data\\mesh.bin"),
        ("mesh.bin", "elsewhere/mesh.bin"),
        ("data/mesh.bin", "Q:\\Work\\Data\\mesh.bin"),
        ("mesh.bin", "https://models.invalid/mesh.bin"),
        (unicodedata.normalize("NFD", "épée.bin"), "old/ÉPÉE.bin"),
    ],
)
def test_a_substitute_is_found_and_reported(tmp_path, stored, asked):
    path = put(tmp_path / stored)
    files, report = resolver(tmp_path)
    assert files.read(asked, "buffers[0]") == b"found"
    [finding] = report.findings
    assert (finding.code, finding.where) == ("file-substituted", "buffers[0]")
    assert str(path) in finding.message


def test_the_own_folder_comes_before_a_search_path(tmp_path):
    put(tmp_path / "own/both.bin", b"own")
    put(tmp_path / "more/both.bin", b"more")
    put(tmp_path / "more/only.bin", b"only")
    files, _ = resolver(tmp_path / "own", tmp_path / "absent", tmp_path / "more")
    assert [files.read(name, "") for name in ("both.bin", "only.bin")] == [b"own", b"only"]


@pytest.mark.parametrize("name", ["gone.bin", "", "..", "a\0b", "x" * 5000], ids=range(5))
def test_a_miss_says_who_asked_and_where_it_looked(tmp_path, name):
    files, _ = resolver(tmp_path / "own", tmp_path / "more")
    with pytest.raises(ModelError) as caught:
        files.read(name, "buffers[2]")
    for part in ("buffers[2]", repr(name), str(tmp_path / "own"), str(tmp_path / "more"), "--search"):
        assert part in str(caught.value)


@pytest.mark.parametrize("route", ["relative", "absolute", "link"])
def test_a_buffer_outside_the_places_needs_a_search_path(tmp_path, route):
    outside = put(tmp_path / "shared/mesh.bin")
    (tmp_path / "own").mkdir()
    name = {"relative": "../shared/mesh.bin", "absolute": outside.as_posix(), "link": "link.bin"}[route]
    if route == "link":
        (tmp_path / "own/link.bin").symlink_to(outside)
    with pytest.raises(ModelError, match=r"outside.*--search.*shared"):
        resolver(tmp_path / "own")[0].read(name, "buffers[0]")
    assert resolver(tmp_path / "own", tmp_path / "shared")[0].read(name, "buffers[0]") == b"found"


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("own/skin.png", "skin.tga"),
        ("own/Textures/skin.png", "skin.png"),
    ],
)
def test_images_are_sought_more_widely(tmp_path, stored, asked):
    (tmp_path / "own").mkdir()
    put(tmp_path / stored, encoded(RED))
    assert resolver(tmp_path / "own")[0].image(asked, "fur").pixels().tolist() == RED


def test_a_buffer_never_takes_another_extension(tmp_path):
    put(tmp_path / "mesh.png")
    with pytest.raises(ModelError, match="not found"):
        resolver(tmp_path)[0].read("mesh.bin", "")


def test_a_missing_image_is_a_warning(tmp_path):
    files, report = resolver(tmp_path)
    image = files.image("skin.png", "fur")
    assert image.pixels() is None
    assert image.sought == (str(tmp_path),)
    assert [(f.code, f.severity, f.where) for f in report.findings] == [("texture-missing", "warning", "fur")]


def test_an_image_is_shared_and_read_on_first_use(tmp_path):
    path = put(tmp_path / "skin.png", encoded(RED))
    files, report = resolver(tmp_path)
    image = files.image("skin.png", "fur")
    assert files.image("skin.png", "paws") is image
    path.write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    assert image.pixels(report) is None
    assert "Git LFS" in report.findings[0].message
