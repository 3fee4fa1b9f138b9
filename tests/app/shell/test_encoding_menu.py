from tests.support.window import Window, needs_display

pytestmark = needs_display


def test_the_menu_reads_the_model_again_in_another_encoding(tmp_path):
    joint = "ROOT Таз\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\nEnd Site\n{\nOFFSET 0 1 0\n}\n}"
    (tmp_path / "a.bvh").write_text(f"HIERARCHY\n{joint}\nMOTION\nFrames: 1\nFrame Time: 1\n0\n", "cp1251")
    with Window(tmp_path, tmp_path / "a.bvh") as window:
        assert "text-encoding-assumed" in window.state["findings"]
        window.choose("menu:File", "menu:encoding", "encoding:cp1251")
        window.wait_for(lambda state: "text-encoding-assumed" not in state["findings"])
