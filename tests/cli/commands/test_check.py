import base64
import io
import json
import re
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image


@pytest.fixture
def library(gltf, tmp_path):
    gltf("library/a.gltf", animations=None)
    with zipfile.ZipFile(tmp_path / "library/pack.zip", "w") as pack:
        pack.write(tmp_path / "library/a.gltf", "models/b.gltf")
    (tmp_path / "library/broken.glb").write_bytes(b"glTF")
    (tmp_path / "library/clip.cnj").write_text('{"cnjVersion": 1, "type": "AnimationClip"}')
    return "library"


def codes(result):
    files = json.loads(result.out)["files"]
    return {file["entry"] or Path(file["file"]).name: [one["code"] for one in file["findings"]] for file in files}


IN_LIBRARY = {"a.gltf": [], "broken.glb": ["file-not-checked"], "models/b.gltf": []}


def test_a_sound_model_is_quiet(rigscope, gltf):
    assert rigscope("check", gltf(animations=None), "--strict") == (0, "1 file: 0 errors, 0 warnings.\n", "")


def test_warnings_fail_only_when_strict_and_not_ignored(rigscope, textured):
    result = rigscope("check", textured)
    assert result.status == 0
    assert "warning: texture-missing" in result.out
    assert "What to do: " in result.out
    assert rigscope("check", textured, "--strict").status == 1
    assert rigscope("check", textured, "--strict", "--ignore", "texture-missing").status == 0


def test_a_mistyped_code_gets_the_nearest(rigscope, gltf):
    result = rigscope("check", gltf(), "--ignore", "texture-mising")
    assert result.status == 2
    assert "'texture-missing'" in result.err


def test_a_folder_goes_on_past_a_broken_file(rigscope, library):
    result = rigscope("check", library, "--json")
    assert (result.status, codes(result)) == (1, IN_LIBRARY)


@pytest.mark.parametrize(
    "paths", [["library/broken.glb"], ["library/clip.cnj"], ["empty"], ["library/a.gltf", "absent.glb"]]
)
def test_it_could_not_run(rigscope, library, paths):
    Path("empty").mkdir()
    result = rigscope("check", *paths)
    assert result.status == 2
    assert paths[-1] in result.err.splitlines()[-1]


def test_borrowed_clips_get_a_row_each(rigscope, gltf):
    words = "check", gltf(animations=None), "--clips-from", gltf("moves.gltf")
    tip, hold = json.loads(rigscope(*words, "--json").out)["files"][0]["clips"]
    assert (tip["name"], tip["file"], tip["fps"], tip["unmatched_bones"]) == ("Tip", "moves.gltf", 10, [])
    assert (tip["loop_error"], hold["loop_error"]) == pytest.approx((180, 0), abs=0.1)
    assert re.search(r"Hold +moves.gltf", rigscope(*words).out)


def test_the_page_has_a_thumbnail_and_only_text_from_the_model(rigscope, gltf):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    model = gltf("a&b.gltf", materials=[material], textures=[{"source": 0}], images=[{"uri": "<i>skin.png"}])
    assert rigscope("check", model, "--html", "page.html").status == 0
    page = Path("page.html").read_text("utf-8")
    assert "&lt;i&gt;skin.png" in page
    assert "a&amp;b.gltf" in page
    assert "<i>" not in page
    picture = Image.open(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', page)[1])))
    assert picture.getchannel("A").getextrema() == (0, 255)


def test_a_dask_cluster_finds_the_same(rigscope, library):
    distributed = pytest.importorskip("distributed")
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **quiet) as cluster:
        result = rigscope("check", library, "--json", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 4
    assert (result.status, codes(result)) == (1, IN_LIBRARY)


def test_without_dask_the_extra_is_named(rigscope, gltf, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = rigscope("check", gltf(), "--scheduler", "unused")
    assert result.status == 2
    assert "rigscope[dask]" in result.err


@pytest.mark.parametrize(
    ("words", "suffix"),
    [
        (["export", "-o", "out"], ".glb"),
        (["render", "-o", "out", "--resolution", "16,16"], ".png"),
        (["render", "-o", "out/{name}.jpg", "--resolution", "16,16"], ".jpg"),
    ],
)
def test_a_file_is_written_for_each_model(rigscope, library, words, suffix):
    result = rigscope(*words, library)
    assert (result.status, result.out) == (1, "2 models written, 1 failed.\n")
    assert "broken.glb: the file is cut off" in result.err
    written = {path.as_posix() for path in Path("out").rglob("*.*")}
    assert written == {f"out/a{suffix}", f"out/pack/models/b{suffix}"}


@pytest.mark.parametrize("output", ["out.v2/", "out.v2/{name}"])
def test_a_folder_may_have_a_dot_in_its_name(rigscope, gltf, output):
    assert rigscope("export", gltf(), "-o", output).out == "1 model written.\n"
    assert Path("out.v2/rig.glb").is_file()


def test_a_folder_of_models_does_not_fit_in_one_file(rigscope, library):
    assert "give -o a folder" in rigscope("export", library, "-o", "all.glb").error()


def test_a_folder_that_cannot_be_made_fails_its_model(rigscope, gltf):
    Path("out").write_text("a file")
    result = rigscope("export", gltf(), "-o", "out")
    assert (result.status, result.out) == (1, "0 models written, 1 failed.\n")
    assert "cannot write out" in result.err


def test_the_page_is_refused_before_the_work(rigscope, gltf):
    model = gltf("model.html")
    before = model.read_bytes()
    for page, cause in (("model.html", "never overwritten"), ("no/page.html", "folder does not exist")):
        status, out, err = rigscope("check", model, "--html", page)
        assert (status, out, cause in err) == (2, "", True)
    assert model.read_bytes() == before


def test_the_page_lists_borrowed_clips(rigscope, gltf):
    rigscope("check", gltf(animations=None), "--clips-from", gltf("moves.gltf"), "--html", "page.html")
    assert "<tr><td>Tip</td><td>moves.gltf</td><td>21</td><td>10</td>" in Path("page.html").read_text("utf-8")


def test_one_entry_of_an_archive_can_be_checked(rigscope, library):
    result = rigscope("check", "library/pack.zip", "--entry", "models/b.gltf", "--json")
    assert (result.status, codes(result)) == (0, {"models/b.gltf": []})
