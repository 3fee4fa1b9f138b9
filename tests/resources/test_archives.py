import random
import tracemalloc
from functools import partial

import pytest

from tests.support.archives import module_ifo, write_erf, write_key, xres
from viewer.model import ModelError, Report
from viewer.resources.archives import neverwinter
from viewer.resources.archives.kinds import search_places
from viewer.resources.resolver import Resolver

FILES = {"C_Rat.mdl": b"rat", "sixteen_letters_.tga": b"picture" * 9, "script.ncs": b"no", "empty.txi": b""}


def searching(*paths):
    report = Report()
    return Resolver(search_places(paths, report), report), report


def codes(report):
    return [finding.code for finding in report.findings]


def write(kind, folder, pack=None):
    if kind == "erf":
        return write_erf(folder / "a.hak", FILES, pack=pack)
    return write_key(folder, kind, {"data/first.bif": {"other.mdl": b"other"}, "data/second.bif": FILES}, pack)


@pytest.mark.parametrize("pack", [None, xres, partial(xres, algorithm=0)])
@pytest.mark.parametrize("kind", ["erf", "chitin.key", "data/nwn_base.key"])
def test_members_are_found_in_any_case(tmp_path, kind, pack):
    resolver, report = searching(write(kind, tmp_path, pack))
    assert resolver.find("c_RAT", [".mdl"]).read() == b"rat"
    assert resolver.find("sixteen_letters_", [".dds", ".tga"]).read() == b"picture" * 9
    assert resolver.find("empty", [".txi"]).read() == b""
    assert resolver.find("c_rat", [".tga"]) is None
    assert resolver.read("c_rat.mdl", "test") == b"rat"
    assert resolver.names("C_", ".mdl") == ["c_rat"]
    assert not report.findings


def test_the_place_counts_before_the_extension(tmp_path):
    first = write_erf(tmp_path / "1.hak", {"a.tga": b"1 tga", "b.tga": b"1 tga", "b.dds": b"1 dds"})
    resolver, _ = searching(first, write_erf(tmp_path / "2.hak", {"a.dds": b"2 dds"}))
    assert [resolver.find(stem, [".dds", ".tga"]).read() for stem in "ab"] == [b"1 tga", b"1 dds"]


def test_only_the_member_is_read(tmp_path):
    hak = write_erf(tmp_path / "a.hak", {"big.dds": bytes(8 << 20), "small.mdl": b"small"})
    tracemalloc.start()
    data = searching(hak)[0].find("small", [".mdl"]).read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data == b"small"
    assert peak < 1 << 20


@pytest.mark.parametrize(
    ("pack", "cause"),
    [
        (partial(xres, algorithm=2), "zstd"),
        (lambda data: xres(data)[:20] + b"junk", "cannot be unpacked"),
        (lambda data: xres(data)[:20] + xres(bytes(10**6))[20:], "the 3 bytes it declares"),
        (lambda data: xres(data)[:12] + b"\xff" * 4, "RIGSCOPE_MAX_UNPACKED_BYTES"),
    ],
)
def test_bad_compression_is_named(tmp_path, pack, cause):
    resolver, _ = searching(write_erf(tmp_path / "a.hak", {"a.mdl": b"rat"}, pack=pack))
    with pytest.raises(ModelError, match=cause):
        resolver.find("a", [".mdl"]).read()


def test_the_search_goes_on_past_damage(tmp_path):
    cut = write_erf(tmp_path / "cut.hak", FILES)
    cut.write_bytes(cut.read_bytes()[:170])
    key = write("chitin.key", tmp_path)
    (tmp_path / "data/second.bif").unlink()
    resolver, report = searching(cut, key, tmp_path / "data/first.bif", write("erf", tmp_path))
    assert resolver.find("c_rat", [".mdl"]).read() == b"rat"
    (finding,) = report.findings
    assert (finding.code, finding.count) == ("archive-unreadable", 3)
    assert "SECOND.BIF" in finding.places[-1].message


def test_damage_anywhere_is_a_warning_or_a_model_error(tmp_path):
    chance = random.Random(4)
    outcomes = set()
    for number in range(200):
        folder = tmp_path / str(number)
        module = write_erf(folder / "a.mod", {"module.ifo": module_ifo(["x"]), **FILES}, b"MOD ")
        key = write("chitin.key", folder, xres)
        path, victim = chance.choice([(module, module), (key, key), (key, folder / "data/second.bif")])
        data = bytearray(victim.read_bytes())
        for _ in range(8):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 127, 255])
        victim.write_bytes(data)
        found = searching(path)[0].find("c_rat", [".mdl"])
        try:
            outcomes.add("read" if found and found.read() else "absent")
        except ModelError:
            outcomes.add("refused")
    assert outcomes == {"read", "absent", "refused"}


def test_the_order_is_the_games(tmp_path, monkeypatch):
    """Place k holds the names 0 to k, so name k comes from it only if the order is right."""
    user, install = tmp_path / "user", tmp_path / "install"
    held = [{f"n{name}.mdl": b"%d" % place for name in range(place + 1)} for place in range(7)]
    for folder, files in (user / "development", held[0]), (user / "Override", held[2]), (install / "ovr", held[3]):
        folder.mkdir(parents=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
    (user / "userpatch.ini").write_bytes(b"[Patch]\r\nPatchFile000=fix\r\n")
    write_erf(user / "patch/fix.hak", held[1])
    write_erf(install / "texturepacks/Textures_Tpa.erf", held[4], b"ERF ")
    write_key(install, "data/nwn_retail.key", {"data/retail.bif": held[5]})
    write_key(install, "data/nwn_base.key", {"data/base.bif": held[6]})
    monkeypatch.setenv("NWN_HOME", str(user))
    monkeypatch.setenv("NWN_ROOT", str(install))
    for resolver in searching(user, install)[0], Resolver(neverwinter.default_places(None), Report()):
        assert [int(resolver.find(f"n{name}", [".mdl"]).read()) for name in range(7)] == list(range(7))


def test_a_module_brings_its_haks_in_order_before_itself(tmp_path):
    own = {"module.ifo": module_ifo(["Top", "gone", "base"]), "a.mdl": b"mod", "b.mdl": b"mod", "c.mdl": b"mod"}
    write_erf(tmp_path / "hak/top.hak", {"a.mdl": b"top"})
    write_erf(tmp_path / "hak/base.hak", {"a.mdl": b"base", "b.mdl": b"base"})
    resolver, report = searching(write_erf(tmp_path / "modules/m.mod", own, b"MOD "))
    assert [resolver.find(stem, [".mdl"]).read() for stem in "abc"] == [b"top", b"base", b"mod"]
    assert codes(report) == ["hak-missing"]
    assert "gone.hak" in report.findings[0].message


def test_an_old_module_names_one_hak(tmp_path):
    write_erf(tmp_path / "only.hak", {"a.mdl": b"hak"})
    resolver, _ = searching(write_erf(tmp_path / "m.nwm", {"module.ifo": module_ifo([], "only")}, b"NWM "))
    assert resolver.find("a", [".mdl"]).read() == b"hak"


def test_a_real_modules_description_is_read(corpus):
    resolver, report = searching(corpus / "nwn/containers/DockerDemo.mod")
    assert resolver.find("module", [".ifo"]).read(4) == b"IFO "
    assert "archive-unreadable" not in codes(report)


def test_patch_haks_go_by_their_number(tmp_path):
    (tmp_path / "nwn.ini").touch()
    (tmp_path / "userpatch.ini").write_bytes(b"[Patch]\r\nPatchFile10=late\r\n\r\n  PatchFile2 = early \r\n")
    for name in "late", "early":
        write_erf(tmp_path / f"patch/{name}.hak", {"a.mdl": name.encode()})
    assert searching(tmp_path)[0].find("a", [".mdl"]).read() == b"early"
