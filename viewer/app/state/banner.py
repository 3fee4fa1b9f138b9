"""A message shown over the viewport."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from viewer.app.state.advice import for_window
from viewer.app.state.requests import Request


@dataclass(frozen=True)
class Banner:
    severity: Literal["info", "warning", "error"]
    text: str
    about_model: bool = True  # and so outdated by the next one
    retry: Request | None = None  # a load that another search path might mend
    folder: Path | None = None  # one that the model may not read until the user allows it
    command: str | None = None  # the name of one that deals with it, for a button

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", for_window(self.text))


def no_such_path(path: Path) -> Banner:
    return Banner("error", f"{path}: there is no such file or folder; check the path")
