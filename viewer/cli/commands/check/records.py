"""What checking one model found, as the plain data behind the text, the JSON and the page."""

import argparse
import math
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from viewer.analysis.checks import check
from viewer.analysis.checks.advice import advice_for
from viewer.analysis.checks.clips import ClipSummary, clip_summaries
from viewer.batch import Job
from viewer.cli.batches.running import Failure
from viewer.cli.commands.check import page as findings_page
from viewer.cli.options import common
from viewer.model import Finding, RenderModel, Report
from viewer.model.report import Place

Record = dict[str, Any]


def examine(args: argparse.Namespace) -> Record:
    model = common.load(args.model, args)
    found = check(model, max_joints=args.max_joints, max_influences=args.max_influences)
    findings = [finding for finding in found if finding.code not in args.ignore]
    record: Record = {"format": model.format, "findings": [_finding(finding, model) for finding in findings]}
    if args.clips_from:
        record["clips"] = [_clip(summary, args.ignore) for summary in clip_summaries(model)]
    if args.html:
        record["thumbnail"] = findings_page.thumbnail(model)
    return record


def file_record(job: Job, result: Record | Failure, ignored: Collection[str]) -> Record:
    if isinstance(result, Failure):
        report = Report()
        report.add("file-not-checked", "", result.message.removeprefix(f"{job}: "))
        findings = [replace(finding, advice=advice_for(finding.code)) for finding in report.findings]
        result = {"format": None, "findings": [_finding(one, None) for one in findings if one.code not in ignored]}
    return {"file": str(job.path), "entry": job.entry, **result}


def _finding(finding: Finding, model: RenderModel | None) -> Record:
    places = [_place(place, model) for place in finding.places]
    head = {"code": finding.code, "severity": finding.severity}
    return {**head, **places[0], "advice": finding.advice, "count": finding.count, "places": places}


def _place(place: Place, model: RenderModel | None) -> Record:
    return {
        "where": place.where,
        "message": place.message,
        "node": None if model is None or place.node is None else model.nodes[place.node].name,
        "node_index": None if place.node is None else int(place.node),
        "part": None if place.part is None else int(place.part),
        "clip": None if model is None or place.clip is None else model.clips[place.clip].name,
        "time": _number(place.time),
        "value": _number(place.value),
    }


def _number(value: float | None) -> float | None:
    """JSON has no infinity."""
    return float(value) if value is not None and math.isfinite(value) else None


def _clip(summary: ClipSummary, ignored: Collection[str]) -> Record:
    return asdict(summary) | {
        "file": summary.file or None,
        "root_travel": _number(summary.root_travel),
        "loop_error": _number(summary.loop_error),
        "findings": {code: count for code, count in summary.findings.items() if code not in ignored},
    }
