"""`rigscope check`: the faults of models, folders and archives. Exits 1 for faults, and 2 if it cannot run."""

from __future__ import annotations

import argparse
import base64
import io
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.batches import running
from viewer.cli.options import common
from viewer.cli.output import files, pictures, terminal
from viewer.cli.output.failures import CommandError
from viewer.review import findings as review
from viewer.review.findings import CheckedFile

if TYPE_CHECKING:
    from viewer.analysis.checks.clips import ClipSummary
    from viewer.batch import Job
    from viewer.model import Finding, RenderModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a model, workspace, folder or archive")
    common.add_loading(parser)
    common.add_json(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings as well as errors")
    parser.add_argument(
        "--ignore", metavar="CODE", type=_codes, action="extend", default=[], help="leave it out; may be repeated"
    )
    parser.add_argument("--max-joints", metavar="N", type=common.positive, help="an engine's most joints in one draw")
    parser.add_argument("--max-influences", metavar="N", type=common.positive, help="its most joints on one vertex")
    page = partial(files.path_ending, files.PAGE_SUFFIXES)
    parser.add_argument("--html", metavar="FILE", type=page, help="also write a page with thumbnails")
    running.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from viewer.resources.output import replacing

    jobs = running.find(args.paths, args)
    if args.html:  # before the work, which may take hours
        with files.writing(args.html):
            args.html.parent.stat()
        files.refuse_model(args.html, (job.path for job in jobs), "--html")
    with running.workers(args) as each:
        results = each(_examine, {job: running.narrowed(args, job) for job in jobs})
    results = running.of_models(results, args.paths)
    checked = [_of_job(job, result, args.ignore) for job, result in results.items()]
    failed = {job: result for job, result in results.items() if isinstance(result, running.Failure)}

    if args.json:
        terminal.write_json({"files": [*map(_file_json, checked)]})
    elif len(results) > 1 or not failed:
        terminal.write(_lines(checked))
    if args.html:
        with files.writing(args.html), replacing(args.html) as output:
            output.write(review.page(checked).encode())

    # A mistyped path among good ones must not pass for a model with faults.
    fatal = [failure for job, failure in failed.items() if len(failed) == len(results) or not job.path.exists()]
    if fatal:
        raise CommandError(fatal[0].message)
    return int(any(args.strict or fault.severity == "error" for file in checked for fault in file.faults))


def _codes(text: str) -> list[str]:
    from viewer.model.codes import CODES
    from viewer.model.errors import unknown_name

    codes = [code.strip().lower() for code in text.split(",")]
    for code in codes:
        if code not in CODES:
            raise argparse.ArgumentTypeError(unknown_name("finding", code, CODES))
    return codes


def _examine(args: argparse.Namespace) -> CheckedFile:
    from viewer.analysis.checks import check
    from viewer.analysis.checks.clips import clip_summaries

    model = common.load(args.model, args)
    found = check(model, max_joints=args.max_joints, max_influences=args.max_influences)
    places = [place for finding in found for place in finding.places]
    return CheckedFile(
        str(args.model),
        args.entry,
        model.format,
        [finding for finding in found if finding.code not in args.ignore],
        {place.node: model.nodes[place.node].name for place in places if place.node is not None},
        {place.clip: model.clips[place.clip].name for place in places if place.clip is not None},
        [_clip(clip, args.ignore) for clip in clip_summaries(model)] if args.clips_from else None,
        _thumbnail(model) if args.html else None,
    )


def _clip(clip: ClipSummary, ignored: Collection[str]) -> ClipSummary:
    kept = {code: count for code, count in clip.findings.items() if code not in ignored}
    return replace(clip, findings=kept)


def _finite(value: float | None) -> float | None:
    """JSON has no infinity."""
    return float(value) if value is not None and math.isfinite(value) else None


def _thumbnail(model: RenderModel) -> str | None:
    """None if it cannot be drawn: the findings stand without it."""
    from PIL import Image

    try:
        pixels = pictures.thumbnail(model, 2 * review.THUMBNAIL)
    except CommandError:
        return None
    Image.fromarray(pixels).save(data := io.BytesIO(), "WEBP", quality=75)
    return base64.b64encode(data.getvalue()).decode()


def _of_job(job: Job, result: CheckedFile | running.Failure, ignored: Collection[str]) -> CheckedFile:
    """Under the name that was typed, since a cluster's workers get absolute ones. A failure becomes a finding."""
    from viewer.model import Report

    if isinstance(result, CheckedFile):
        return replace(result, file=str(job.path))
    report = Report()
    report.add("file-not-checked", "", result.message.removeprefix(f"{job}: "))
    findings = [finding for finding in report.findings if finding.code not in ignored]
    return CheckedFile(str(job.path), job.entry, None, findings, {}, {})


def _lines(checked: Sequence[CheckedFile]) -> Iterator[str]:
    """Of many files, only those with a fault or with clips to list are shown."""
    advised: set[str] = set()
    for file in checked:
        shown = file.findings if len(checked) == 1 else file.faults
        if not (shown or file.clips):
            continue
        yield file.title
        for finding in shown:
            yield f"  {review.heading(finding)}"
            yield from (f"    {line}" for line in review.place_lines(finding))
            if finding.advice and finding.severity != "info" and finding.code not in advised:
                advised.add(finding.code)
                yield f"    What to do: {finding.advice}"
        if file.clips:
            yield from terminal.table([review.CLIP_HEADINGS, *file.clip_rows], "<<>>>>><")
        yield ""
    yield review.summary(checked)


def _file_json(file: CheckedFile) -> dict[str, Any]:
    findings = [_finding_json(finding, file) for finding in file.findings]
    record: dict[str, Any] = {"file": file.file, "entry": file.entry, "format": file.format, "findings": findings}
    if file.clips is not None:
        record["clips"] = [*map(_clip_json, file.clips)]
    return record


def _clip_json(clip: ClipSummary) -> dict[str, Any]:
    measures = {"root_travel": _finite(clip.root_travel), "loop_error": _finite(clip.loop_error)}
    return asdict(clip) | {"file": clip.file or None} | measures


def _finding_json(finding: Finding, file: CheckedFile) -> dict[str, Any]:
    places = [
        {
            "where": place.where,
            "message": place.message,
            "node": None if place.node is None else file.node_names[place.node],
            "node_index": None if place.node is None else int(place.node),
            "part": None if place.part is None else int(place.part),
            "clip": None if place.clip is None else file.clip_names[place.clip],
            "time": _finite(place.time),
            "value": _finite(place.value),
        }
        for place in finding.places
    ]
    head = {"code": finding.code, "title": finding.title, "severity": finding.severity}
    return {**head, **places[0], "advice": finding.advice, "count": finding.count, "places": places}
