import struct

import numpy as np
import pytest

from viewer import ModelError, load

CORNERS = [0, 0, 0, 2, 0, 0, 0, 3, 0.5]
FACET = "facet normal -1.#IND 0 1\nouter loop\nvertex 0 0 0\nvertex 2e0 0 0\nvertex 0 3 0.5\nendloop\nendfacet\n"
TEXT = f"solid Solid Lid\n{FACET}endsolid Solid Lid\nsolid vertex base\n{FACET * 2}endsolid\n"


def binary(header=b"", codes=(0,), count=None):
    facets = b"".join(struct.pack("<12fH", 0, 0, 1, *CORNERS, code) for code in codes)
    return header.ljust(80, b"\0") + struct.pack("<I", len(codes) if count is None else count) + facets


@pytest.fixture
def opened(tmp_path):
    def write_and_load(data):
        (tmp_path / "part.bin").write_bytes(data)
        return load(tmp_path / "part.bin")

    return write_and_load


@pytest.mark.parametrize("data", [binary(), binary(b"solid part"), binary(count=0), binary(b"solid") + b"\n"])
def test_binary(opened, data):
    model = opened(data)
    assert model.vertices.positions.ravel().tolist() == CORNERS
    assert model.vertices.colors is None


@pytest.mark.parametrize(
    ("header", "codes", "colors"),
    [
        (b"COLOR=\0\xff\0\xff", (0x001F, 0x8000), [(1, 0, 0), (0, 1, 0)]),
        (b"", (0x801F, 0xFC00), [(0, 0, 1), (1, 0, 0)]),
    ],
)
def test_both_colour_conventions(opened, header, codes, colors):
    assert opened(binary(header, codes)).vertices.colors[:, :3] == pytest.approx(np.repeat(colors, 3, axis=0))


@pytest.mark.parametrize("data", [TEXT.encode(), TEXT.replace("\n", "\r").encode("utf-16")])
def test_each_ascii_solid_is_a_mesh(opened, data):
    model = opened(data)
    assert [(mesh.name, mesh.triangle_count) for mesh in model.meshes] == [("Solid Lid", 1), ("vertex base", 2)]
    assert model.vertices.positions.ravel().tolist() == CORNERS * 3
    assert not model.report.findings


@pytest.mark.parametrize(("cut", "code", "kept"), [(9, "solid-not-closed", 2), (30, "faces-dropped", 1)])
def test_cut_ascii_keeps_its_whole_facets(opened, cut, code, kept):
    model = opened(TEXT[:-cut].encode())
    assert model.meshes[1].triangle_count == kept
    assert [finding.code for finding in model.report.findings] == [code]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"solid a\nfacet normal 0 0 1\n", "no facets"),
        (b"solid a\nendsolid a\n", "no facets"),
        (TEXT.replace("vertex 0 0 0\n", "").encode(), "need 3 vertices"),
    ],
)
def test_damage_names_its_cause(opened, data, cause):
    with pytest.raises(ModelError, match=cause):
        opened(data)


@pytest.mark.parametrize(
    ("count", "tail", "codes"),
    [
        (9, b"", ["facet-count-wrong"]),
        (0xFFFFFFFF, b"\r\n", ["facet-count-wrong"]),
        (1, b"", ["facet-count-wrong"]),
        (9, bytes(20), ["faces-dropped"]),
        (3, bytes(100), ["data-ignored"]),
        (3, b"A" * 100, ["data-ignored"]),
    ],
)
def test_a_wrong_count_keeps_every_whole_facet(opened, count, tail, codes):
    model = opened(binary(codes=(0, 0, 0), count=count) + tail)
    assert model.vertices.positions.ravel().tolist() == CORNERS * 3
    assert [finding.code for finding in model.report.findings] == codes
