import json

from PIL import Image


def test_text(rigscope, gltf):
    result = rigscope("report", gltf())
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert (result.status, result.err) == (0, "")
    assert lines[1] == "5 nodes, 3 bones, 1 skin, 2 clips"
    assert lines[2] == "1 mesh, 3 vertices, 1 triangle, 1 material, 0 images"
    assert "0 Tip 2.000 s frames 0-20 10 fps default" in lines
    assert "Red unlit, opaque" in lines


def test_json(rigscope, gltf):
    report = json.loads(rigscope("report", gltf(), "--json").out)
    assert report["counters"]["skin_count"] == 1
    assert report["counts"]["triangles"] == 1
    assert report["clips"][0] == {
        "name": "Tip",
        "lender": None,
        "duration": 2,
        "fps": 10,
        "first_frame": 0,
        "last_frame": 20,
    }
    assert report["skins"] == [{"name": "Rig", "joint_count": 3}]


def test_findings_include_what_loading_puts_off(rigscope, textured):
    textured.with_name("skin.png").write_bytes(b"\x89PNG\r\n\x1a\n cut off")
    result = rigscope("report", textured, "--json")
    findings = {finding["code"]: finding for finding in json.loads(result.out)["findings"]}
    assert result.status == 0
    assert findings["texture-unreadable"]["severity"] == "warning"
    assert "warning: texture-unreadable" in rigscope("report", textured).out


def test_search_finds_a_texture(rigscope, textured, tmp_path):
    for folder in ("art", "empty"):
        (tmp_path / folder).mkdir()
    Image.new("RGB", (4, 2)).save(tmp_path / "art/skin.png")
    assert "texture-missing" in rigscope("report", textured).out
    found = rigscope("report", textured, "--search", "art", "--search", "empty").out
    assert "texture-missing" not in found
    assert "(4x2)" in found


def test_it_says_where_a_texture_was_sought_or_found(rigscope, textured):
    def texture():
        return json.loads(rigscope("report", textured, "--json").out)["materials"][0]["textures"]["base_color"]

    assert (texture()["origin"], texture()["sought"][0]) == (None, str(textured.parent))
    assert f"not found; sought in {textured.parent}" in rigscope("report", textured).out
    Image.new("RGB", (4, 2)).save(textured.with_name("skin.png"))
    assert (texture()["origin"], texture()["sought"]) == (str(textured.with_name("skin.png")), [])
