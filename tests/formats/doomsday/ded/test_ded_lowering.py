import struct

import numpy as np
import pytest
from PIL import Image

from tests.support import quake
from viewer import ModelError, ModelInstance, load
from viewer.loading import entries

TIC = 1 / 35
STATES = """State { ID = "NULL" }
State { ID = "A_RUN1"; Tics = 10; Next state = "A_RUN2" }
State { ID = "A_RUN2"; Tics = 10; Next state = "A_RUN1" }
"""
FIRST = 'Model { State = "A_RUN1"; Sub { File = "a.md2"; Frame = "f0" } }\n'


def sliding_triangle(x):
    """An MD2 whose frame `fk` stands at x + 10 k, from z = 1 to 3, with two skins."""
    skins = struct.pack("64s64s", b"red.pcx", b"blue.pcx")
    tables = skins + struct.pack("<2h6H", 0, 0, 0, 1, 2, 0, 0, 0)
    points = bytes([0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0])
    frames = b"".join(struct.pack("<6f16s", 1, 1, 1, x + 10 * k, 0, 1, b"f%d" % k) + points for k in range(4))
    return struct.pack("<4s16i", b"IDP2", 8, 1, 1, 52, 2, 3, 1, 1, 0, 4, 68, 196, 200, 212, 0, 0) + tables + frames


@pytest.fixture
def pack(tmp_path):
    def write(text, **options):
        (tmp_path / "a.md2").write_bytes(sliding_triangle(0))
        (tmp_path / "b.md2").write_bytes(sliding_triangle(100))
        for colour in ("red", "blue"):
            Image.new("RGB", (1, 1), colour).save(tmp_path / f"{colour}.pcx")
        (tmp_path / "pack.ded").write_text(text)
        return load(tmp_path / "pack.ded", **options)

    return write


def posed(model, tics, clip=0, variant=None):
    instance = ModelInstance(model)
    instance.variant = variant
    instance.seek(model.clips[clip], tics * TIC)
    return instance


def xs(*args, **options):
    return pytest.approx(posed(*args, **options).triangles()[:, 0, 0].tolist(), abs=1e-3)


def skin(model, tics, variant=None):
    pose = posed(model, tics, variant=variant).pose
    (node,) = (node for node in model.nodes if node.mesh and pose.visible[node.index])
    return model.materials[node.mesh.parts[0].material].name


def test_marks_and_states_blend_in_turn_and_go_round(pack):
    later = '*Model { Inter = 0.5; Sub { Frame = "f1" } } *Model { Off = 1; Inter = 0; Sub { Frame = "f3" } }'
    model = pack(STATES + FIRST + later)
    assert [(clip.name, clip.duration) for clip in model.clips] == [("A_RUN1", pytest.approx(20 * TIC))]
    assert [xs(model, tics) for tics in (2.5, 7.5, 15)] == [[5], [20], [15]]
    caption = model.clips[0].caption_at(6 * TIC)
    assert (caption.title, dict(caption.facts)["Copy of"]) == ("Model 1", "Model 0, pack.ded:4")


def test_a_submodel_holds_its_frame_until_its_file_changes(pack):
    model = pack(STATES + FIRST + '*Model { Off = 1; Sub { File = "b.md2"; Frame = "f1" } Sub { File = "a.md2" } }')
    assert [xs(model, 9), xs(model, 11)] == [[0], [110, 0]]


def test_one_blend_spans_two_states(pack):
    model = pack(
        STATES.replace('Next state = "A_RUN1"', 'Next state = "A_END"')
        + 'State { ID = "A_END"; Tics = -1 }'
        + FIRST
        + "*Model { Interpolate { 0 0.5 } } *Model { Off = 1; Interpolate { 0.5 1 } }"
        + '*Model { Off = 2; Interpolate { 0 1 } Sub { Frame = "f2" } }'
    )
    assert [xs(model, tics) for tics in (5, 15, 20)] == [[5], [15], [20]]


def test_worldtime_ignores_tics_and_gets_a_clip_of_its_period(pack):
    clock = '*Model { Flags = worldtime; Interpolate { 2 -1 } } *Model { Inter = 0.5; Sub { Frame = "f2" } }'
    model = pack(STATES + FIRST + clock)
    assert model.clips["A_RUN1 (clock)"].duration == 2
    assert [xs(model, 35 * seconds, clip=1) for seconds in (0.25, 1.25)] == [[5], [15]]


def test_resize_stands_the_frame_on_its_offset(pack):
    heights = posed(pack(STATES + FIRST + "*Model { Resize = 8; Offset = 5 }"), 0).triangles()[..., 2]
    assert (heights.min(), heights.max()) == (5, 13)


def test_spin_turns_once_in_its_own_clip(pack):
    model = pack(STATES + FIRST + '*Model { Flags = spin; Sub { Frame = "f1" } }')
    assert np.allclose(posed(model, model.clips[1].duration * 35 / 2, clip=1).triangles()[..., 0], -10)


def test_a_later_state_spins_while_it_shows(pack):
    model = pack(STATES + FIRST + '*Model { Sub { Frame = "f1" } } *Model { Off = 1; Flags = spin }')
    assert model.clips[1].duration == pytest.approx(180 * TIC)  # one turn, at 2 degrees a tic
    assert [xs(model, tics, clip=1) for tics in (45, 135)] == [[10], [0]]


def test_a_selector_spins_by_itself(pack):
    model = pack(STATES + FIRST + '*Model { Sub { Frame = "f1" } } *Model { Selector = 3; Flags = spin }')
    assert [xs(model, 90, clip=1, variant=variant) for variant in (None, "selector 3")] == [[10], [-10]]


def test_the_state_that_a_run_stays_in_spins_in_a_clip_of_its_own(pack):
    states = STATES.replace('"A_RUN2"; Tics = 10', '"A_RUN2"; Tics = -1')
    model = pack(states + FIRST + '*Model { Off = 1; Flags = spin; Sub { Frame = "f1" } }')
    assert [clip.name for clip in model.clips] == ["A_RUN1", "A_RUN2 (clock)"]
    assert xs(model, 90, clip=1) == [-10]


def test_selectors_are_variants(pack):
    model = pack(STATES + FIRST + '*Model { Selector = 3; Sub { File = "b.md2" } }')
    assert [xs(model, 1), xs(model, 1, variant="selector 3")] == [[0], [100]]


@pytest.mark.parametrize(
    "edits",
    [("Sub { Skin range = 2 }", ""), ("", "Flags = worldtime; Interpolate { 0.07 0.3 }")],
    ids=["skins", "clock"],
)
def test_rounding_puts_no_keys_out_of_order(pack, edits):
    """Every other state passes at once, and shows the other file."""
    text = "".join(
        f'State {{ ID = "A_{k}"; Tics = {k % 2 * 5}; Next state = "A_{k + 1}" }}'
        f'Model {{ State = "A_{k}"; Sub {{ File = "{"ba"[k % 2]}.md2" }} }} *Model {{ {edits[k % 2]} }}'
        for k in range(60)
    )
    loaded = pack(text)
    assert [xs(loaded, tics + 0.5) for tics in range(0, 150, 5)] == [[0]] * 30
    assert "keys-out-of-order" not in {found.code for found in loaded.report.findings}


def test_a_skin_range_cycles(pack):
    model = pack(STATES + FIRST + "*Model { Skin tics = 3; Sub { Skin range = 2 } }")
    assert [skin(model, tics) for tics in (1, 4, 7)] == ["red", "blue", "red"]


@pytest.mark.parametrize(
    "sub", ["Flags = skintrans", "Flags = idskin; Skin range = 2", "Flags = selskin; Selskin mask = 1; Selskins {0 1}"]
)
def test_skins_that_the_game_picks_are_variants(pack, sub):
    model = pack(STATES + FIRST + f"*Model {{ Sub {{ {sub} }} }}")
    assert [skin(model, 4), skin(model, 4, "skin 1")] == ["red", "blue"]


@pytest.mark.parametrize(
    ("sub", "expected"),
    [
        ("Transparent = 0.25", {"base_color": (1, 1, 1, 0.75), "alpha_mode": "blend", "unlit": True}),
        ("Flags = fullbright | noz", {"unlit": False, "writes_depth": False}),
        ("Flags = brightshadow | shadow2", {"base_color": (1, 1, 1, 0.8), "blend": "add"}),
        ("Blending mode = mul; Flags = twosided", {"blend": "multiply", "double_sided": True}),
        ('Shiny = 0.5; Shiny skin = "blue.pcx"; Flags = specular', {"shine_strength": 0.5, "shine_added": True}),
        ('Skin file = "blue.pcx"', {"name": "blue"}),
    ],
)
def test_materials(pack, sub, expected):
    material = pack(STATES + FIRST + f"*Model {{ Flags = fullbright; Sub {{ {sub} }} }}").materials[0]
    assert {name: getattr(material, name) for name in expected} == expected


def test_without_states_it_plays_and_names_the_file_that_has_them(pack, tmp_path):
    text = FIRST + '*Model { State = "A_RUN2"; Sub { Frame = "f1" } }'
    model = pack(text)
    assert xs(model, 4) == [5]
    assert ["Objects.ded" in found.message for found in model.report.findings if found.code == "states-missing"] == [
        True
    ]
    (tmp_path / "objects.ded").write_text(STATES)
    assert pack(text).clips[0].duration == pytest.approx(20 * TIC)


def test_actors_are_entries(pack, tmp_path):
    text = FIRST + 'Model { State = "IMP_RUN1"; Sub { File = "b.md2" } }'
    assert xs(pack(text, entry="b (IMP)"), 0) == [100]
    assert entries(tmp_path / "pack.ded") == ["a", "b (IMP)"]


def test_each_unknown_frame_is_named_and_the_first_gets_the_nearest(pack):
    model = pack(STATES + FIRST.replace("f0", "f2x") + '*Model { Off = 1; Sub { Frame = "f3x" } }')
    ((first, second),) = (found.places for found in model.report.findings if found.code == "frame-unknown")
    assert "named 'f2x'; nearest: 'f2'" in first.message
    assert "named 'f3x'; the first is shown" in second.message
    assert xs(model, 12) == [0]


def test_missing_files_are_named(pack):
    with pytest.raises(ModelError, match=r"pack\.ded:1.*gone\.md2"):
        pack(FIRST.replace("a.md2", "gone.md2"))


def long_run(folder, count, own_files=False):
    """State k shows frame k, at a height of k, for a tic. Or each has a file of its own."""
    names = [f"f{k}" for k in range(count)]
    text = "".join(f'State {{ ID = "A_{k}"; Tics = 1; Next state = "A_{k + 1}" }}' for k in range(count))
    files = {f"a{k}.md2": quake.md2(names[:2]) for k in range(count)} if own_files else {"a.md2": quake.md2(names)}
    for k in range(count):
        file, frame = (f"a{k}", names[k % 2]) if own_files else ("a", names[k])
        text += f'Model {{ State = "A_{k}"; Sub {{ File = "{file}.md2"; Frame = "{frame}" }} }}'
    return load(quake.write(folder / str(count), {"m.ded": text, **files}))


def test_a_long_run_blends_through_every_frame(tmp_path):
    model = long_run(tmp_path, 150)
    for tics in np.arange(0, 149, 0.5):
        assert posed(model, tics).triangles()[..., 2] == pytest.approx(tics, abs=1e-3)


def test_a_clip_leaves_a_rest_frame_that_it_never_shows(tmp_path):
    subs = 'Sub {{ File = "a.md2"; Frame = "f{}" }} Sub {{ File = "a.md2"; Frame = "f{}" }}'
    text = "".join(f'State {{ ID = "A_{k}" }} Model {{ State = "A_{k}"; {subs.format(k, k + 80)} }}' for k in range(80))
    model = load(quake.write(tmp_path, {"m.ded": text, "a.md2": quake.md2([f"f{k}" for k in range(160)])}))
    assert posed(model, 0, clip="A_79").triangles()[:, 0, 2] == pytest.approx([79, 159])


@pytest.mark.parametrize(("count", "own_files"), [(64, False), (5, True)], ids=["frames", "files"])
def test_ten_times_the_states_take_about_ten_times_the_values(tmp_path, count, own_files):
    clips = (long_run(tmp_path, states, own_files).clips[0] for states in (count, 10 * count))
    few, many = (sum(track.values.size for track in clip.tracks) for clip in clips)
    assert many < 12 * few
