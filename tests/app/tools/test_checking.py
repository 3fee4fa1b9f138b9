import numpy as np

from tests.support.faults import CleanRig
from tests.support.window import Window, needs_display

FAULTY = """
import viewer.app.files.opener as opener
from tests.app.tools.test_checking import faulty
opener.read_source = lambda *arguments, **options: faulty()
"""


def faulty():
    rig = CleanRig()
    rig.rotations[12] = np.sqrt(0.5), 0, 0, np.sqrt(0.5)
    rig.weights[8:12] *= 0.5
    return rig.build()


@needs_display
def test_a_click_on_a_finding_goes_to_its_place(tmp_path):
    (tmp_path / "column.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with Window(tmp_path, tmp_path / "column.obj", setup=FAULTY) as window:
        window.wait_for(lambda state: "rotation-jump" in state["findings"], "the check")
        window.click("tab:findings")
        state = window.click("finding:rotation-jump:0")
        assert (state["selected"], state["playback"]["frame"], state["playback"]["playing"]) == ("upper", 12, False)
        state = window.click("finding:weights-not-normalized:0")
        assert (state["selected"], state["tinted"]) == ("body", 4)
        assert window.key("Escape")["tinted"] == 0
