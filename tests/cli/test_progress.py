import io

from viewer.cli.batches import progress as batch_progress
from viewer.cli.batches.progress import Progress


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_one_line_that_fits_and_is_wiped(monkeypatch):
    monkeypatch.setenv("COLUMNS", "16")
    with Progress(2, screen := Screen()) as progress:
        progress.advance("a\x1b[2J very long name.glb")
    drawn = [line for line in screen.getvalue().split("\r") if line]
    assert drawn == ["0/2".ljust(15), "1/2  a\\x1b[2J v", " " * 15]


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    with Progress(3, io.StringIO()) as progress:
        for name, seconds in (("a.glb", 1e9), ("b.glb", 0), ("c.glb", 1e9)):
            monkeypatch.setattr(batch_progress, "LOG_SECONDS", seconds)
            progress.advance(name)
    assert capsys.readouterr().err == "rigscope: 2/3  b.glb\n"
