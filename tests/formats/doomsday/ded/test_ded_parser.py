import json
import random
import zipfile
from dataclasses import FrozenInstanceError, replace

import pytest

from viewer.formats.doomsday import md2
from viewer.formats.doomsday.ded.records import Header, ModelDefinition, Source, Submodel
from viewer.loading import load_definitions
from viewer.model import ModelError, Report

EVERYTHING = r"""
Header { Version = 5; Common model flags = dim; Default model scale = 1.2; Sfx prefix = "x"; }
Flag { ID = "df_mine"; Value = 0x80000000; Info = "a \"quoted\" } #" }
Model { ID = "sky"; state = "A"; Off = -2; Sprite = "TR
      OO"; Sprite frame = 010; Group = monster|hud; Selector = 3junk; Flags = "df_spin DF_MINE"
  Inter = .5; Interpolate { 0.25 2 }; Skin tics = 4; Scale XYZ = { 1 2 3 } Resize = 5e1
  Offset XYZ { 4 5 6 } Offset = 7 Shadow radius = none #> Off = 9 <#
  Md2 { File = "a\b.md2"; Frame = "run"; Frame range = 2; Skin = 1; Skin file = "Data:s.png"; Skin range = 3
    Offset XYZ { 7 8 9 } Flags = noz; Flags = twosided | shadow1; Transparent = 0.25; Blending mode = "bm_revsub"
    Parm = 0x10; Selskin mask = 7; Selskin shift = -1; Selskins { 3 2 }; Shiny skin = "env"; Shiny = 0.5
    Shiny color { 1 0 .5 } Shiny reaction = 2 } }
"""


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    def write_and_read(text, others=()):
        for name, content in {"main.ded": text, **dict(others)}.items():
            path = tmp_path / "pack" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_definitions(tmp_path / "pack/main.ded", None, [], report)

    return write_and_read


def test_every_field(read, report):
    found = read(EVERYTHING)
    sub = Submodel(
        *("Models:a/b.md2", "run", 2, 1, "Data:s.png", 3, (7, 8, 9), 0x8000002, 0.25, 4, 16, 7, -1),
        *((3, 2, 0, 0, 0, 0, 0, 0), "Models:env", 0.5, (1, 0, 0.5), 2),
    )
    assert found.models == [
        ModelDefinition(
            *(0, Source("main.ded", 4), None, "sky", "A", -2, "TROO", 8, 10, 3, 0x80000020, 0.5, (0.25, 2), 4),
            *((1, 2, 3), 50, (4, 7, 6), 0, (sub,)),
        )
    ]
    assert found.header == Header(5, 1 << 24, 1.2, 0)
    assert not report.findings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_any_editor(read, encoding, newline):
    assert read(f"#é{EVERYTHING}".replace("\n", newline).encode(encoding)).models == read(EVERYTHING).models


def test_editing_a_copy_leaves_its_source_alone(read):
    source = (
        'Model { ID = "x" State = "A" Offset XYZ { 1 2 3 } Sub { Frame = "walk" Selskins { 1 2 } } Sub { Skin = 4 } }'
    )
    first, copy = read(source + '\n*Model{ Offset = 9 Sub { Frame = "dead" Selskins { 5 } } }').models
    assert first == read(source).models[0]
    assert (copy.ordinal, copy.copied, copy.source.line, copy.id, copy.state) == (1, 0, 2, "", "A")
    assert copy.offset == (1, 9, 3)
    assert copy.sub == (replace(first.sub[0], frame="dead", sel_skins=(5, 2, 0, 0, 0, 0, 0, 0)), first.sub[1])
    with pytest.raises(FrozenInstanceError):
        copy.sub[1].skin = 0


@pytest.mark.parametrize(
    ("between", "copied"),
    [("*** PUNCH ***", 0), ("* PUNCH", None), ("Copy ;", 0), ("* Light { Model { } }", None), ('Include "o.ded" *', 0)],
)
def test_what_arms_a_copy(read, between, copied):
    models = read(f"Model {{ Off = 1 }} {between} Model {{ }}", {"o.ded": "Copy Model { Off = 2 }"}).models
    assert [model.copied for model in models] == [None] * (len(models) - 1) + [copied]
    assert models[-1].off == (copied is not None)


def test_a_dash_means_as_before(read):
    models = read('Model { State = "A" Off = 1 Sub { File = "f" } } Model { State = "-" Sub { File = "-" } }').models
    assert (models[1].state, models[1].off, models[1].sub[0].filename) == ("A", 0, "Models:f")


def test_states(read, report):
    states = read(
        'State { ID = "A" Tics = 3 } * State { ID = "B" } State Mods "a" { Tics = -1 } State Mods "C" {}'
    ).states
    assert [(state.id, state.tics, state.copied) for state in states] == [("A", -1, None), ("B", 3, 0)]
    assert [finding.code for finding in report.findings] == ["ded-mods-unknown"]


def test_includes(read):
    main = r'Include "DEFS\*.ded" Include "*.ded" IncludeIf doom2 "x" IncludeIf Not -x "z.txt" SkipIf Not a Model { "'
    others = dict.fromkeys(("Defs/b.DED", "Defs/a/c.ded", "z.txt", "x"), "Model {}")
    found = read(main, others | {"Defs/d.ded": 'Include "a/C.ded" Include "../e.inc"', "e.inc": "Model {}"})
    assert [model.source.file for model in found.models] == ["Defs/a/c.ded", "Defs/b.DED", "e.inc", "z.txt"]
    assert [model.ordinal for model in found.models] == [0, 1, 2, 3]


@pytest.mark.parametrize("path", ["absent.ded", "../outside.ded", "../*.ded"])
def test_an_include_that_is_not_in_the_pack(read, report, path):
    assert not read(f'\nInclude "{path}"', {"../outside.ded": "Model {}"}).models
    codes = ["file-outside"] * (path == "../outside.ded") + ["ded-include-missing"]
    assert [(finding.code, finding.where) for finding in report.findings] == [(code, "main.ded:2") for code in codes]


def test_includes_inside_an_archive(tmp_path, report):
    with zipfile.ZipFile(tmp_path / "pack.pk3", "w") as archive:
        archive.writestr("Defs/Auto/Main.ded", r'Include "..\Models\*.ded" Include "../Last.ded"')
        for name in ("Models/B.ded", "Models/Actors/A.ded", "Last.ded", "Unused.ded"):
            archive.writestr(f"Defs/{name}", "Model {}")
    found = load_definitions(tmp_path / "pack.pk3", "defs/auto/main.ded", [], report)
    files = [model.source.file.lower() for model in found.models]
    assert files == ["../models/actors/a.ded", "../models/b.ded", "../last.ded"]


def test_include_loops_and_depth(read):
    with pytest.raises(ModelError, match=r"b\.ded:1: .*a\.ded -> b\.ded -> a\.ded"):
        read('Include "a.ded"', {"a.ded": 'Include "b.ded"', "b.ded": 'Include "A.ded"'})
    with pytest.raises(ModelError, match="30 files deep"):
        read('Include "0.ded"', {f"{n}.ded": f'Include "{n + 1}.ded"' for n in range(40)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#> \n <# Model { Sub {\n Skin fiel = 1 } }", r"main\.ded:3: .*'Skin fiel'; nearest: 'Skin file'"),
        ("\nModel { Off = 1\n\n", ":2: this block is never closed"),
        ("Thing { {}", ":1: this block is never closed"),
        ('Model {\nID = "a }', ":2: this string is never closed"),
        ("Model { Scale XYZ { 1 2 } }", "expected a number, not '}'"),
        ("Model { Scale = 1e999 }", "too large"),
    ],
)
def test_errors_say_where(read, text, message):
    with pytest.raises(ModelError, match=message):
        read(text)


def test_an_unknown_flag(read, report):
    assert read("Model { Flags = spin | fulbright }").models[0].flags == 0x20
    assert "nearest: 'fullbright'" in report.findings[0].message


def test_shuffled_words_parse_or_fail_with_a_place(read):
    rng, failures = random.Random(1), []
    for _ in range(200):
        words = EVERYTHING.split(" ")
        words[rng.randrange(len(words))] = rng.choice(words)
        try:
            read(" ".join(words))
        except ModelError as error:
            failures.append(error.where)
    assert failures
    assert all(where.startswith("main.ded:") for where in failures)


@pytest.fixture
def expected(corpus):
    return json.loads((corpus / "idtech/definitions.json").read_text())


def test_corpus_include_totals_and_states(corpus, expected, report):
    for case in expected["includes"] + expected["states"]:
        found = load_definitions(corpus / "idtech" / case["file"], None, [], report)
        assert (len(found.models), len(found.states)) == (case["models"], case.get("states", 0))
        for sample in case.get("samples", ()):
            state = found.states[sample["index"]]
            assert {"index": state.ordinal, "id": state.id, "tics": state.tics, "next": state.next_state} == sample


def test_corpus_dmd_levels(corpus, expected):
    for case in expected["dmd_levels"]:
        levels = md2.parse((corpus / "idtech" / case["file"]).read_bytes()).levels
        assert [len(level) for level in levels] == case["triangles"]
