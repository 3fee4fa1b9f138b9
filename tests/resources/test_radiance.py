import numpy as np
import pytest

from viewer.model import ModelError
from viewer.resources.radiance import decode_radiance, read_radiance

HEADER = b"#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n"
# Red is one run, green is spelt out, blue is two runs, and the exponent makes a byte of 128 mean 1.
PACKED = HEADER + b"-Y 1 +X 8\n\2\2\0\x08" + bytes([136, 128, 8, *range(8), 131, 64, 133, 32, 136, 129])


def test_flat_pixels_share_an_exponent():
    picture = decode_radiance(HEADER + b"-Y 2 +X 1\n" + bytes([128, 64, 32, 131, 9, 9, 9, 0]))
    assert picture.tolist() == [[[4, 2, 1]], [[0, 0, 0]]]


@pytest.mark.parametrize("data", [PACKED, PACKED.replace(b"\n", b"\r\n")])
def test_runs_are_unpacked_by_channel(data):
    assert decode_radiance(data)[0].T.tolist() == [[1] * 8, [n / 128 for n in range(8)], [0.5] * 3 + [0.25] * 5]


@pytest.mark.parametrize(
    ("size", "expected"),
    [(b"+Y 2 +X 2", [[3, 4], [1, 2]]), (b"-Y 2 -X 2", [[2, 1], [4, 3]]), (b"+X 2 +Y 2", [[2, 4], [1, 3]])],
)
def test_the_size_line_says_which_way_pixels_run(size, expected):
    pixels = b"".join(bytes([n, 0, 0, 136]) for n in (1, 2, 3, 4))
    assert decode_radiance(HEADER + size + b"\n" + pixels)[..., 0].tolist() == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG", "not a Radiance"),
        (PACKED.replace(b"rgbe", b"xyze"), "expected the format"),
        (HEADER + b"-Y 0 +X 4\n", "expected a size"),
        (HEADER + b"-Y 99999 +X 99999\n", "past the limit"),
        (PACKED[:-1], "ends early"),
        (PACKED[:-2] + b"\xff\x81", "too long"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, data, cause):
    (tmp_path / "sky.hdr").write_bytes(data)
    with pytest.raises(ModelError, match=f"sky.hdr.*{cause}"):
        read_radiance(tmp_path / "sky.hdr")


def test_a_missing_file_is_a_model_error(tmp_path):
    with pytest.raises(ModelError, match="cannot be read"):
        read_radiance(tmp_path / "none.hdr")


def test_damage_gives_a_picture_or_a_model_error():
    random = np.random.default_rng(1)
    for _ in range(500):
        data = bytearray(PACKED)
        data[random.integers(len(data))] = random.integers(256)
        try:
            picture = decode_radiance(bytes(data))
        except ModelError:
            continue
        assert np.isfinite(picture).all()
