"""The findings of `check`, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from viewer.cli.output import findings, terminal
from viewer.words import counted

CLIP_HEADINGS = ("clip", "file", "frames", "rate", "root travel", "loop error", "unmatched", "findings")


def lines(files: Sequence[dict[str, Any]]) -> Iterator[str]:
    """Of many files, only those with a fault or with clips to list are shown."""
    advised: set[str] = set()
    for file in files:
        shown = file["findings"] if len(files) == 1 else faults(file)
        if not (shown or file.get("clips")):
            continue
        yield title(file)
        for finding in shown:
            yield f"  {heading(finding)}"
            yield from (f"    {line}" for line in places(finding))
            if finding["advice"] and finding["severity"] != "info" and finding["code"] not in advised:
                advised.add(finding["code"])
                yield f"    What to do: {finding['advice']}"
        if file.get("clips"):
            yield from terminal.table([CLIP_HEADINGS, *map(clip_cells, file["clips"])], "<<>>>>><")
        yield ""
    yield summary(files)


def faults(file: dict[str, Any]) -> list[dict[str, Any]]:
    return [finding for finding in file["findings"] if finding["severity"] != "info"]


def title(file: dict[str, Any]) -> str:
    return ":".join(filter(None, (file["file"], file["entry"])))


def heading(finding: dict[str, Any]) -> str:
    return f"{finding['severity']}: {findings.heading(finding['code'], finding['count'])}"


def places(finding: dict[str, Any]) -> Iterator[str]:
    shown = [(place["where"], place["message"]) for place in finding["places"][: findings.PLACES_SHOWN]]
    return findings.place_lines(shown, finding["count"])


def clip_cells(clip: dict[str, Any]) -> tuple[str, ...]:
    return (
        clip["name"],
        clip["file"] or "-",
        f"{clip['frames']:,}",
        f"{clip['fps']:g}",
        "-" if clip["root_travel"] is None else f"{clip['root_travel']:.4g}",
        "-" if clip["loop_error"] is None else f"{clip['loop_error']:.1f}°",
        str(len(clip["unmatched_bones"])),
        ", ".join(clip["findings"]) or "-",
    )


def summary(files: Sequence[dict[str, Any]]) -> str:
    tally = Counter(finding["severity"] for file in files for finding in file["findings"])
    counts = ", ".join(counted(tally[severity], severity) for severity in ("error", "warning"))
    faulty = sum(bool(faults(file)) for file in files)
    unread = sum(file["format"] is None for file in files)
    text = f"{counted(len(files), 'file')}: {counts}"
    if faulty and len(files) > 1:
        text += f", in {faulty:,} of them"
    return text + (f"; {unread:,} could not be checked." if unread else ".")
