from tests.support.window import Window, needs_display
from viewer.resources.bundled import bundled

pytestmark = needs_display

FEW = "import viewer.compose.scatter as s; s.Scatter.__init__.__defaults__ = (4, None, False, 0)"


def test_a_field_and_a_crowd_take_the_draws_of_one_model(tmp_path):
    with Window(tmp_path, bundled("assets") / "sample.glb", setup=FEW) as window:
        window.key("space")
        one = window.wait_until_idle()
        window.choose("menu:Tools", "item:many", "many:scatter")
        field = window.wait_until_idle()
        assert field["many"]["per_stage"] == [4]
        assert 0 < field["many"]["draws"] <= one["many"]["draws"]
        assert field["orbit"]["distance"] > one["orbit"]["distance"]
        window.click("many:crowd")
        crowd = window.wait_until_idle()
        assert (crowd["many"]["draws"], crowd["many"]["triangles"]) == (
            one["many"]["draws"],
            field["many"]["triangles"],
        )
        window.click("many:fly")
        assert window.wait_for(lambda state: state["orbit"]["yaw"] > crowd["orbit"]["yaw"])["banners"] == []


def test_combine_opens_above_the_field_with_every_stage_in_use(tmp_path, corpus):
    head = str(corpus / "idtech/darkmod/models/lod/head_2.md3")
    words = ["combine", head, head, "--distances", "300", "--hide-distance", "600", "--count", "2000"]
    with Window(tmp_path, setup=f"from viewer.cli import main; raise SystemExit(main({words!r}))") as window:
        state = window.wait_until_idle()
        near, far = state["many"]["per_stage"]
        assert 0 < near < far < 2000 - near
        assert max(map(abs, state["orbit"]["target"])) < 30  # the spacing
        assert state["display"]["tab"] == "many"


def test_a_level_is_pinned_or_follows_the_camera(tmp_path, corpus):
    with Window(tmp_path, corpus / "idtech/darkmod/models/lod/head.md3") as window:
        assert window.choose("toolbar:detail", "detail:1")["level"] == 1
        assert window.choose("toolbar:detail", "detail:default")["level"] == 0
        window.move("viewport")
        window.xdotool("click", "--repeat", 35, "--delay", 5, 5)
        window.wait_for(lambda state: state["level"] == 2, "the lowest level")
