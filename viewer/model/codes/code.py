"""What is declared of a finding code."""

from typing import Literal, NamedTuple

from viewer.model.errors import Remedy

# error: something was left out of the model. warning: it was repaired or stood in for. info: worth knowing.
Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Code(NamedTuple):
    """`meaning` and the advice are Markdown, whose only markup is `code`."""

    name: str  # never changes: scripts filter by it
    severity: Severity  # the worst that it can be
    title: str  # a few plain words, for an artist
    meaning: str
    advice: str
    window_advice: str = ""  # in place of `advice`, where a button or a menu row does the job
    remedy: Remedy | None = None
    graded: str = ""  # for the manual, where the severity depends on the case: which it is when


class Topic(NamedTuple):
    """A section of the manual's page of findings."""

    heading: str
    codes: tuple[Code, ...]
    introduction: str = ""
