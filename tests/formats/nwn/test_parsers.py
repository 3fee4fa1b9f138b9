import math
import re
import struct
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.mdl import ENCODINGS, Clip, Model, Node, as_ascii, as_binary, mesh, posed, said

POSITION = re.compile(r"(byte|offset|position|line) (0x)?\d")


def every_feature():
    keys = {"positionkey": [(0, 0, 0, 1), (1, 0, 2, 1)], "orientationkey": [(0, 0, 0, 0, 0), (1, 0, 0, 1, 1)]}
    waves = mesh("water", kind="animmesh", sampleperiod=1, animverts=[np.eye(3), 2 * np.eye(3)])
    nodes = [
        Node("bone", [mesh("badge", alpha=0.5)], position=(0, 0, 1), scale=2),
        mesh("robe", kind="skin", bones=["bone"], weights=[[(0, 1)]] * 3),
        mesh("hair", kind="danglymesh", constraints=[0, 9, 255], displacement=0.1, tightness=4, period=6),
        mesh("water", kind="animmesh", normals=()),
        Node("lamp", kind="light", color=(1, 1, 1), radius=5, multiplier=1),
        Node("smoke", kind="emitter", update="Fountain", render="Normal", blend="Normal", birthrate=5, lifeexp=1),
    ]
    return Model("thing", nodes, [Clip("move", [Node("bone", **keys), waves], events=((0.5, "hit"),))])


@pytest.fixture
def read(tmp_path):
    def read(data, name="thing.mdl"):
        (tmp_path / name).write_bytes(data)
        return viewer.load(tmp_path / name)

    return read


def assert_same(one, other):
    assert [node.name.lower() for node in one.nodes] == [node.name.lower() for node in other.nodes]
    assert one.triangle_count == 4
    assert_allclose(posed(one, 0, 0.5).triangles(), posed(other, 0, 0.5).triangles(), atol=1e-5)


def test_both_encodings_give_the_same_model(read):
    assert_same(read(as_binary(every_feature())), read(as_ascii(every_feature())))


VARIANTS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "crlf twice over": lambda text: text.replace(b"\n", b"\r\r\n"),
    "unset values": lambda text: text.replace(b"endnode", b"mass undefined\nendnode"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "upper case": bytes.upper,
    "tabs and trailing spaces": lambda text: text.replace(b" ", b"\t").replace(b"\n", b"  \n"),
    "final nul": lambda text: text + b"\0",
    "no final newline": bytes.rstrip,
    "comments": lambda text: b"#MAXMODEL caf\xe9 \x85 \nfiledependancy a.max\n" + text.replace(b"\n", b" # 1 2\n"),
    "exponents": lambda text: text.replace(b"scale 2", b"scale 2.0e+000"),
    "endlist": lambda text: text.replace(b"key 2", b"key").replace(b"  orientationk", b"endlist\norientationk"),
    "count and endlist": lambda text: text.replace(b"  orientationkey", b"endlist\norientationkey"),
    "unknown statements": lambda text: text.replace(b"endnode", b"center undefined\ngizmokey 1\n0 1 2 3\nendnode"),
    "unknown kind": lambda text: text.replace(b"node dummy bone", b"node pwk bone"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_ordinary_text_file_reads_as_a_clean_one(read, variant):
    text = as_ascii(every_feature())
    clean, varied = read(text), read(VARIANTS[variant](text), "Épée longue.MDL")
    assert_same(varied, clean)
    assert said(varied) == said(clean)


@pytest.mark.parametrize("write", [as_binary, as_ascii])
def test_names_are_latin_1_and_keep_their_spelling(read, write):
    assert read(write(Model("thing", [Node("Épée")]))).nodes[1].name == "Épée"


def test_a_parent_is_the_latest_earlier_node_then_a_later_one_then_the_root(read):
    rows = [("m", "NULL"), ("a", "m"), ("a", "a"), ("b", "A"), ("c", "d"), ("d", "b"), ("e", "nobody")]
    nodes = "".join(f"node dummy {name}\nparent {parent}\nposition 1 0 0\nendnode\n" for name, parent in rows)
    model = read(f"newmodel m\nbeginmodelgeom m\n{nodes}endmodelgeom m\ndonemodel m\n".encode())
    depths = posed(model).node_positions()[:, 0]
    assert [depths[model.nodes.index(name)] for name in "bcde"] == [4, 6, 5, 2]


def test_a_truncated_binary_file_is_an_error_with_the_position(read):
    data = as_binary(every_feature())
    for size in [*range(12, len(data), 211), len(data) - 1]:
        with pytest.raises(viewer.ModelError, match=POSITION) as caught:
            read(data[:size])
        assert "thing.mdl" in str(caught.value)


@pytest.mark.parametrize("after", [b"verts 3\n    0 0 0\n", b"node skin robe\n", b"positionkey 2\n"])
def test_a_truncated_text_file_is_an_error_with_the_line(read, after):
    text = as_ascii(every_feature())
    with pytest.raises(viewer.ModelError, match=POSITION):
        read(text[: text.index(after) + len(after)])


@pytest.mark.parametrize(
    ("node", "offset"),
    [
        ("bone", 72),
        ("bone", 76),
        ("bone", 84),
        ("bone", 96),
        ("badge", 528),
        ("badge", 556),
        ("robe", 636),
        ("hair", 624),
    ],
)
def test_a_wild_offset_is_an_error_with_the_position(read, node, offset):
    data = bytearray(as_binary(every_feature()))
    struct.pack_into("<I", data, data.index(node.encode()) - 32 + offset, 0x7FFFFF00)
    with pytest.raises(viewer.ModelError, match=POSITION):
        read(data)


def test_a_node_that_is_its_own_child_is_an_error(read):
    data = bytearray(as_binary(every_feature()))
    bone = data.index(b"bone") - 32
    struct.pack_into("<I", data, 12 + struct.unpack_from("<I", data, bone + 72)[0], bone - 12)
    with pytest.raises(viewer.ModelError, match=POSITION):
        read(data)


def test_blocks_that_are_shared_without_end_are_an_error(read):
    """Else the work could grow with the square of the file's size."""
    data = bytearray(as_binary(every_feature()))
    (clips_at,) = struct.unpack_from("<I", data, 12 + 120)
    struct.pack_into("<II", data, 12 + 120, len(data) - 12, 5000)
    data += data[12 + clips_at :][:4] * 5000
    with pytest.raises(viewer.ModelError, match="same bytes again"):
        read(data)


def damaged(encoding, rng):
    if encoding == "ascii":
        words = re.split(rb"(\s+)", as_ascii(every_feature()))
        odd = [b"", b"-1", b"0", b"nan", b"inf", b"1e39", b"99999999999999999999", b"x", b"\n", b"endnode", b"0.5"]
        for at in rng.integers(len(words) // 2, size=2):
            words[2 * at] = odd[rng.integers(len(odd))]
        return b"".join(words)
    data = bytearray(as_binary(every_feature()))
    odd = [struct.pack("<i", n) for n in (0, 1, -1, 300, 2**31 - 1)] + [struct.pack("<f", n) for n in (math.nan, 3e38)]
    for at in rng.choice(np.flatnonzero(data), 2) // 4 * 4:
        data[at : at + 4] = odd[rng.integers(len(odd))]
    return data


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_damage_gives_a_finite_pose_or_a_model_error(read, encoding):
    rng, loaded = np.random.default_rng(0), 0
    for _ in range(120):
        with suppress(viewer.ModelError):
            model = read(damaged(encoding, rng))
            model.prepare()
            for clip in (None, *model.clips):
                assert np.isfinite(posed(model, clip, 0.5).triangles()).all()
            loaded += 1
    assert loaded > 20
