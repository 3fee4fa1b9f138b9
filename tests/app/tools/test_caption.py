import pytest

from viewer.app.ui import widgets
from viewer.model import Caption, ModelBuilder, Track


@pytest.mark.parametrize("selected", [None, 0])
def test_inspect_follows_the_playhead(panels, monkeypatch, selected):
    builder = ModelBuilder()
    builder.add_node("root")
    captions = [Caption(time, "Model", (("File", f"imp.ded:{line}"),)) for time, line in ((0, 3), (0.5, 9))]
    builder.add_clip("walk", [Track(0, "translation", [0, 1], [(0, 0, 0), (1, 0, 0)])], captions=captions)
    panels.show(builder.build())
    panels.state.select(selected)
    said = []
    monkeypatch.setattr(widgets, "wrapped", lambda text, *_, **__: said.append(text))
    for clip, time, expected in ((0, 0.2, ["imp.ded:3"]), (0, 0.7, ["imp.ded:9"]), (None, 0, [])):
        panels.state.choose_clip(clip)
        panels.state.playback.seek(time)
        said.clear()
        panels.draw(1)
        assert [text for text in said if text.startswith("imp")] == expected
