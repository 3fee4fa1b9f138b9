"""The manual's Python examples run, and its links lead somewhere."""

import json
import re
import shutil
from pathlib import Path

import pytest

import viewer

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def write_tank(folder):
    """A stand-in with the real tank's bone names."""
    wheels = [{"name": f"{side}_{end}_wheel_geo"} for side in "lr" for end in ("back", "front")]
    bones = [{"name": "tank_geo"}, {"name": "turret_geo"}, {"name": "canon_geo", "parent": 1}, *wheels]
    folder.mkdir()
    (folder / "tank.cnj").write_text(json.dumps({"cnjVersion": 2, "type": "Model", "bones": bones, "meshes": []}))


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    write_tank(tmp_path / "Content")
    run_examples(page, tmp_path, monkeypatch)


def test_the_xna_examples_run_on_the_real_tank(corpus, tmp_path, monkeypatch):
    shutil.copytree(corpus / "xna/xnb/tank", tmp_path / "Content", copy_function=shutil.copyfile)
    (tmp_path / "Content").chmod(0o755)
    run_examples(ROOT / "docs/xna.md", tmp_path, monkeypatch)


def run_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    scene = {"objects": [{"name": "hero", "source": {"path": "assets/sample.glb"}}]}
    (tmp_path / "hero.rigscope").write_text(json.dumps({"format": "rigscope-workspace", "version": 1, "scene": scene}))
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), names)
    assert "viewer" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


def test_the_python_page_gives_every_public_name():
    code = " ".join(re.findall(r"`+([^`]+)`+", (ROOT / "docs" / "python.md").read_text("utf-8")))
    assert sorted(set(viewer.__all__) - set(re.findall(r"\w+", code))) == []
