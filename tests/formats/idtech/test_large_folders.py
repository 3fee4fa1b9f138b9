"""Declarations and animations are read once for all the models of a batch or a browsed folder."""

import zipfile
from collections import Counter

import pytest

import viewer
from tests.support.md5 import ARM, LIFT
from tests.support.quake import write
from viewer.catalog.cache import Cache
from viewer.catalog.cards import Order
from viewer.catalog.making import make
from viewer.cli import main
from viewer.resources.locations import Resource
from viewer.resources.shared_reads import sharing_reads


@pytest.fixture
def game(tmp_path):
    for n in range(3):
        files = {
            f"models/m{n}.obj": f"v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl textures/m{n}\nf 1 2 3\n",
            f"models/m{n}.md5mesh": ARM.replace("root", f"root{n}"),
            f"models/a{n}.md5anim": LIFT.replace("root", f"root{n}"),
            f"materials/m{n}.mtr": f"textures/m{n} {{ diffusemap _white }}",
            f"skins/m{n}.skin": f"skin rusty{n} {{ model models/m{n}.obj textures/m{n} textures/m0 }}",
            f"def/m{n}.def": f'entityDef m{n} {{ "model" "models/m{n}.obj" }}',
        }
        write(tmp_path / "game", files | {"materials/torn.mtr": "torn {"})
    return tmp_path / "game"


def facts(model):
    return model.report.findings, model.report.resources, [one.name for one in (*model.variants, *model.clips)]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", ["models/m{}.obj", "models/m{}.md5mesh", "def/m{}.def"])
def test_a_later_model_reads_only_its_own_files_and_comes_out_the_same(game, monkeypatch, name, packed):
    with zipfile.ZipFile(pack := game.with_suffix(".pk4"), "w") as archive:
        for file in game.glob("*/*"):
            archive.write(file, file.relative_to(game))

    def load(n):
        return viewer.load(pack, entry=name.format(n)) if packed else viewer.load(game / name.format(n))

    alone, reads, read = facts(load(1)), Counter(), Resource.read
    with sharing_reads(object()):
        load(0)
        monkeypatch.setattr(Resource, "read", lambda file, *most: reads.update([file.name]) or read(file, *most))
        assert facts(load(1)) == alone
    assert {file.partition(".")[0] for file in reads} <= {"m1", "game"}
    assert alone[2] == {"obj": ["rusty1"], "md5mesh": ["a1"], "def": []}[name.partition(".")[2]]
    assert "declaration-unreadable" in {finding.code for finding in alone[0]}


def test_every_animation_of_another_skeleton_is_counted(game):
    write(game, {f"models/more{n}.md5anim": LIFT for n in range(120)})
    findings = viewer.load(game / "models/m0.md5mesh").report.findings
    assert [finding.count for finding in findings if finding.code == "clip-other-skeleton"] == [122]


@pytest.mark.parametrize("changed", ["materials/m2.mtr", "materials/new.mtr"])
def test_a_change_to_any_declaration_reaches_the_next_opening(game, tmp_path, changed):
    cache, orders = Cache(tmp_path), [Order("card", game / f"models/m{n}.obj") for n in range(2)]
    results = [make(order, cache) for order in orders]
    assert [Cache(tmp_path).get(order) for order in orders] == results
    write(game, {changed: "skin a { } also torn {"})
    assert [Cache(tmp_path).get(order) for order in orders] == [None, None]


def test_a_batch_shares_its_reads(game, monkeypatch):
    def in_turn(work, jobs, **_):
        return (viewer.batch.Outcome(job, work(job)) for job in jobs)

    reads, read = Counter(), Resource.read
    monkeypatch.setattr("viewer.batch.run", in_turn)
    monkeypatch.setattr(Resource, "read", lambda file, *most: reads.update([file.name]) or read(file, *most))
    for runs in (1, 2):
        main(["check", str(game)])
        assert reads["m2.mtr"] == runs
