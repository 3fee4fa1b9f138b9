"""Writes the tables of docs/findings.md from the declarations in viewer/model/codes."""

from collections.abc import Iterator
from pathlib import Path

from viewer.model.codes import TOPICS, Code

PAGE = Path(__file__).parent.parent / "docs" / "findings.md"
MARK = "<!-- scripts/make_findings_page.py writes the rest, from viewer/model/codes. -->"


def rewritten(page: str) -> str:
    """The page's own introduction, and fresh tables."""
    return "\n".join([page.partition(MARK)[0] + MARK, *_sections(), ""])


def _sections() -> Iterator[str]:
    for topic in TOPICS:
        yield f"\n## {topic.heading}\n"
        if topic.introduction:
            yield f"{topic.introduction}\n"
        yield "| Code | Severity | Meaning | What to do |\n| --- | --- | --- | --- |"
        yield from map(_row, sorted(topic.codes, key=lambda code: code.name))


def _row(code: Code) -> str:
    return f"| `{code.name}` | {code.graded or code.severity} | **{code.title}.** {code.meaning} | {code.advice} |"


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text("utf-8")), "utf-8", newline="\n")
