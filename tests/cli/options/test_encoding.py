from pathlib import Path

from tests.loading.test_encodings import NFC, NFD, bvh


def test_names_are_read_in_the_given_encoding(rigscope):
    assert "骨盆" in rigscope("tree", bvh(Path("a.bvh"), "骨盆", "gbk"), "--encoding", "gbk").out


def test_an_unknown_encoding_is_a_usage_error(rigscope):
    assert "such as gbk" in rigscope("tree", "a.bvh", "--encoding", "klingon").err


def test_workers_take_the_encoding(rigscope):
    paths = [bvh(Path(name), "骨盆", "gbk") for name in ("a.bvh", "b.bvh")]
    assert "text-encoding-assumed" in rigscope("check", *paths, "--json", "--jobs", "1").out
    result = rigscope("check", *paths, "--json", "--jobs", "2", "--encoding", "gbk")
    assert "b.bvh" in result.out
    assert "text-encoding-assumed" not in result.out


def test_a_clip_is_chosen_in_either_normal_form(rigscope):
    assert rigscope("render", bvh(Path(f"{NFD}.bvh"), "hip"), "--clip", NFC, "-o", "a.png").status == 0


def test_another_normal_form_is_no_difference(rigscope):
    Path("new").mkdir()
    assert rigscope("diff", bvh(Path(f"{NFC}.bvh"), NFC), bvh(Path(f"new/{NFD}.bvh"), NFD)).status == 0
