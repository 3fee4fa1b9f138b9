"""A tool is one folder and one row."""

import json
import sys
from pathlib import Path

from tests.app.driver import Panels
from tests.support.stick_figure import stick_figure
from viewer.app import tools
from viewer.app.shell.commands import by_chord, issue
from viewer.app.shell.preferences import Preferences
from viewer.app.ui import widgets
from viewer.settings import Settings

NOTES = """
from viewer.app.shell.commands import Command, asking, switch
from viewer.app.shell.tool import Setting, Sheet, Tool
from viewer.app.state.requests import FileDialog
from viewer.app.ui import widgets

class Notes:
    pinned, path = False, None

class NotesTab:
    def title(self, state): return "Notes"
    def visible(self, state): return state.of(Notes).path is not None
    def draw(self, state): widgets.text(state.of(Notes).path.name)

def chosen(state, paths):
    state.of(Notes).path = paths[0]

TOOL = Tool(
    commands=(
        Command("read_notes", "Read notes", "Tools/notes", ("Ctrl+N",), asking(FileDialog("Notes", chosen))),
        switch("pinned", "Pin", "Tools/notes", part=Notes),
    ),
    tabs={"notes": NotesTab},
    sheets=(Sheet(Notes, "pinned", lambda state: widgets.mark("notes:sheet", (0, 0, 1, 1))),),
    settings=(Setting("notes.on_top", Notes, "pinned"),),
)
"""


def test_one_folder_and_one_row_give_a_key_a_menu_row_a_tab_a_sheet_and_a_setting(tmp_path, monkeypatch):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "tool.py").write_text(NOTES)
    monkeypatch.setattr(tools, "__path__", [*tools.__path__, str(tmp_path)])
    monkeypatch.setattr(tools, "TOOLS", (*tools.TOOLS, "notes"))
    with Panels() as panels:
        state = panels.state
        preferences = Preferences(Settings(tmp_path), state)
        panels.show(stick_figure())
        assert "tab:notes" not in widgets.rectangles

        issue(state, by_chord()["Ctrl+N"].name)
        state.window_requests.pop().then(state, [Path("a.txt")])
        panels.click("menu:Tools")
        panels.click("item:pinned")
        panels.draw()
        assert {"tab:notes", "notes:sheet"} <= widgets.rectangles.keys()

        preferences.save()
        assert json.loads((tmp_path / "settings.json").read_text())["notes"] == {"on_top": True}
        issue(state, "dismiss")
        panels.draw()
        assert "notes:sheet" not in widgets.rectangles
    del sys.modules["viewer.app.tools.notes.tool"], sys.modules["viewer.app.tools.notes"]
