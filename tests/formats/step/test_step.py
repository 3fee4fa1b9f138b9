import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.support import step
from viewer.formats.step import tessellation


def opened(folder, text, encoding="utf-8"):
    (folder / "a.stp").write_bytes(text.encode(encoding))
    return viewer.load(folder / "a.stp")


def size(model):
    return np.ptp(viewer.ModelInstance(model).triangles().reshape(-1, 3), axis=0)


@pytest.mark.parametrize(("unit", "metres", "encoding"), [("mm", 0.001, "cp1252"), ("m", 1, "utf-8-sig")])
def test_an_assembly_keeps_its_tree_names_colours_and_size(tmp_path, unit, metres, encoding):
    model = opened(tmp_path, step.table(unit, r"Pl\X2\00E4\X0\tte ü #9999 /*").text(), encoding)
    top = "Plätte ü #9999 /*"
    assert {node.name: node.parent and node.parent.name for node in model.nodes} == {
        "Table": None,
        top: "Table",
        "Frame": "Table",
        "Leg": "Frame",
        "Right leg": "Frame",
        "Rail": "Frame",
    }
    assert size(model) * model.space.metres_per_unit == pytest.approx(np.array([100, 60, 45]) * metres, rel=1e-5)
    paint = {node.name: model.materials[node.mesh.parts[0].material] for node in model.nodes if node.mesh}
    assert paint[top].base_color == pytest.approx((1, 0.214, 0, 1), abs=1e-3)  # sRGB's 0.5, made linear
    assert paint["Right leg"].base_color == (0, 0, 1, 1)
    assert not any(material.metallic for material in paint.values())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace("#20 =", "#99920 ="), "#20 is used but not defined"),
        (lambda text: text.replace("DATA;", "DATA; ((( ="), "syntax is broken"),
        (lambda text: step.Step().text(), "no shape|no solids"),
        (lambda text: text.replace("DATA;", "DATA; #9999 = DOCUMENT_FILE('leg.stp','','',#1,'',$);"), "as one file"),
    ],
)
def test_a_damaged_file_is_one_error_and_prints_nothing(tmp_path, capfd, spoil, message):
    with pytest.raises(viewer.ModelError, match=message):
        opened(tmp_path, spoil(step.table().text()))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("program", "message"), [("import os; os._exit(139)", "cannot read it"), ("while True: pass", "had not read it")]
)
def test_a_crash_or_a_hang_of_the_library_is_an_error(tmp_path, monkeypatch, program, message):
    monkeypatch.setattr(tessellation, "_PROGRAM", program)
    monkeypatch.setattr(tessellation, "_SECONDS", 0.2 if "while" in program else 60)
    with pytest.raises(viewer.ModelError, match=message):
        opened(tmp_path, step.table().text())


def test_without_the_extra_the_error_has_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    with pytest.raises(viewer.ModelError, match=r'STEP files need an extra: pip install "rigscope\[cad\]"'):
        opened(tmp_path, step.table().text())


def test_other_files_import_neither_extra(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    code = "import sys, viewer; viewer.load(sys.argv[1]); sys.exit(bool({'cascadio', 'pxr'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.obj"]).returncode == 0


@pytest.mark.corpus
@pytest.mark.skipif(not os.environ.get("RIGSCOPE_CORPUS"), reason="needs RIGSCOPE_CORPUS")
def test_a_solidworks_part_is_the_size_of_its_stl():
    folder = Path(os.environ["RIGSCOPE_CORPUS"], "cad")
    inches = size(viewer.load(folder / "featuretype.STL"))
    assert size(viewer.load(folder / "featuretype.STEP")) == pytest.approx(inches * 0.0254, rel=1e-3)
