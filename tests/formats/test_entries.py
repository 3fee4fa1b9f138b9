import pytest

import viewer
from tests.support import quake

FILES = {
    "m.bvh": "HIERARCHY\nROOT hips\n{\nOFFSET 0 1 0\n}\n",
    "m.stl": "solid\nfacet normal 0 0 1\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\nendsolid\n",
    "m.ply": "ply\nformat ascii 1.0\nelement vertex 1\n"
    "property float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n",
    "m.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "m.md2": quake.md2(),
    "m.mdl": "newmodel m\nbeginmodelgeom m\nnode dummy m\nparent null\nendnode\nendmodelgeom m\ndonemodel m\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_format_without_entries_refuses_to_pick_one(tmp_path, name):
    path = quake.write(tmp_path, {name: FILES[name]})
    assert viewer.load(path).nodes
    assert viewer.entries(path) == []
    with pytest.raises(viewer.ModelError, match="is named 'walk'; there are none"):
        viewer.load(path, entry="walk")
