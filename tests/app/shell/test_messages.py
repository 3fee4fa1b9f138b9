from pathlib import Path

import viewer
from viewer.app.shell.messages import losses
from viewer.app.state.document import Document
from viewer.scene.description import Source


def test_only_what_was_left_out_of_a_model_gets_a_banner():
    builder = viewer.ModelBuilder()
    builder.add_node("root")
    model = builder.build()
    document = Document(Source(Path("hero.glb")), viewer.ModelInstance(model))
    model.report.add("normals-rebuilt", "body", "its normals were rebuilt")
    assert losses(document) == []

    model.report.add("part-dropped", "cape", "it has no vertices")
    model.report.add("part-dropped", "hat", "it has no vertices")
    assert [banner.text for banner in losses(document)] == [
        "Part of hero.glb was left out. cape: it has no vertices (1 more under Findings)"
    ]
