"""The Scene tab's list of an assembled model's pieces."""

import viewer
from tests.formats.nwn.test_blueprints import Game, cloaked


def test_a_piece_is_hidden_by_its_eye_and_coloured_from_its_row(panels, tmp_path):
    model = viewer.load(cloaked(Game(tmp_path)))
    cloak = model.nodes["Cloak"].index
    panels.show(model)
    for name in ("tab:scene", f"scene:piece-eye:{cloak}"):
        panels.click(name)
    assert len(panels.state.document.instance.triangles()) == 0
    panels.click("scene:reset")
    assert len(panels.state.document.instance.triangles()) == 2
    for name in (f"scene:piece:{cloak}", "detail:2", "dye:5"):
        panels.click(name)
    assert panels.state.document.instance.dyes == {"cloak cloth 1": 5}
