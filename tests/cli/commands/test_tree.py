import json


def test_draws_the_hierarchy(rigscope, gltf):
    assert rigscope("tree", gltf()).out.splitlines() == [
        "Armature",
        "├─ Hips  [joint]",
        "│  ├─ Spine  [joint]",
        "│  └─ Tail  [joint]",
        "└─ Body  [skinned mesh Wedge, 1 triangle]",
    ]


def test_bones_alone(rigscope, gltf):
    assert rigscope("tree", gltf(), "--bones").out.splitlines() == ["Hips", "├─ Spine", "└─ Tail"]


def test_json_lists_nodes_depth_first(rigscope, gltf):
    nodes = json.loads(rigscope("tree", "--json", gltf()).out)["nodes"]
    names = {node["index"]: node["name"] for node in nodes}
    assert [(node["name"], names.get(node["parent"]), node["depth"], node["joint"]) for node in nodes] == [
        ("Armature", None, 0, False),
        ("Hips", "Armature", 1, True),
        ("Spine", "Hips", 2, True),
        ("Tail", "Hips", 2, True),
        ("Body", "Armature", 1, False),
    ]


def test_shear_adds_no_row(rigscope, skeleton):
    shear = [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    path = skeleton([{"name": "a", "children": [1]}, {"name": "b", "matrix": shear}, {"name": "c"}])
    assert rigscope("tree", path).out.splitlines() == ["a", "└─ b", "c"]


def test_a_long_chain_prints_in_short_lines(rigscope, skeleton):
    chain = [{"name": f"n{index}", "children": [index + 1]} for index in range(3000)]
    chain[0]["children"].append(3001)
    path = skeleton([*chain, {"name": "tip"}, {"name": "sibling"}])
    lines = rigscope("tree", path).out.splitlines()
    assert len(lines) == 3002
    assert lines[-2].endswith(" (3000) tip")
    assert lines[-1] == "└─ sibling"
    assert max(map(len, lines)) < 120
    assert json.loads(rigscope("tree", path, "--json").out)["nodes"][-2]["depth"] == 3000


def test_names_are_only_text(rigscope, skeleton):
    name = "a\x1b[2J\n\x9b\u202eb"
    path = skeleton([{"name": name}])
    assert rigscope("tree", path).out == "a\\x1b[2J\\n\\x9b\\u202eb\n"
    printed = rigscope("tree", path, "--json").out
    assert printed.isascii()
    assert json.loads(printed)["nodes"][0]["name"] == name


def test_entry_picks_a_scene(rigscope, gltf):
    scenes = [{"name": "first", "nodes": [0]}, {"name": "second", "nodes": [1]}]
    path = gltf(nodes=[{"name": "a"}, {"name": "b"}], scenes=scenes, skins=None, animations=None)
    assert rigscope("tree", path, "--entry", "second").out == "b\n"
    assert "'second'" in rigscope("tree", path, "--entry", "secnod").error()
