import io
import re

from viewer.cli.batches import progress
from viewer.cli.output import terminal


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_one_line_that_fits_and_is_wiped(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress(2, screen := Screen()) as advance:
        advance("[red]a\x1b[2J very long name that cannot fit on the line.glb")
    assert "\x1b[2J" not in screen.getvalue()
    assert screen.getvalue().endswith("\x1b[2K")
    drawn = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", screen.getvalue()).splitlines()
    assert any("1/2" in line and "[red]a\\x1b[2J" in line for line in drawn)
    assert max(map(len, drawn)) <= 60


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    with progress.progress(3, io.StringIO()) as advance:
        for name, seconds in (("a.glb", 1e9), ("b.glb", 0), ("c.glb", 1e9)):
            monkeypatch.setattr(progress, "LOG_SECONDS", seconds)
            advance(name)
    assert capsys.readouterr().err == "rigscope: 2/3  b.glb\n"


def test_a_table_is_plain_text_in_columns(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "10")
    rows = [("[b]:smile:", "1", "x"), ("剣\n", "200", "")]
    assert terminal.table(rows, "<><") == ["  [b]:smile:    1  x", "  剣\\n        200"]
