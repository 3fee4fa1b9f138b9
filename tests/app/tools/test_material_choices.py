import numpy as np

from tests.support.scenes import square
from viewer import Material, Texture
from viewer.model.dyes import Dye, DyedImage


def dyed_square(panels):
    ramps = np.full((3, 256, 4), 255, np.uint8)
    image = DyedImage("coat", lambda: np.zeros((2, 2, 2), np.uint8), [Dye("cloth", ramps), Dye("unused", ramps)])
    panels.show(square(Material("coat", textures={"base_color": Texture(image)})).model)
    panels.click("tab:scene")
    panels.click("scene:material:0")
    return panels.state.document.instance


def test_a_dye_is_chosen_from_its_swatches(panels):
    instance = dyed_square(panels)
    panels.click("detail:6")
    panels.click("dye:2")
    assert instance.dyes == {"cloth": 2}


def test_the_alpha_mode_is_overridden_and_handed_back(panels):
    instance = dyed_square(panels)
    panels.click("detail:2")
    panels.click("alpha:blend")
    assert instance.material(0).alpha_mode == "blend"
    panels.click("detail:2")
    panels.click("alpha:opaque")
    assert instance.material(0) is instance.model.materials[0]
