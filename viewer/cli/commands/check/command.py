"""`rigscope check`: the faults of models, folders and archives. Exits 1 for faults, and 2 if it cannot run."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from viewer.cli.batches import running
from viewer.cli.commands.check import text as check_text
from viewer.cli.options import common
from viewer.cli.output import files as outputs
from viewer.cli.output import terminal
from viewer.cli.output.failures import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a model, a folder or an archive")
    common.add_loading(parser)
    common.add_json(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings as well as errors")
    parser.add_argument(
        "--ignore", metavar="CODE", type=_codes, action="extend", default=[], help="leave it out; may be repeated"
    )
    parser.add_argument("--max-joints", metavar="N", type=common.positive, help="an engine's most joints in one draw")
    parser.add_argument("--max-influences", metavar="N", type=common.positive, help="its most joints on one vertex")
    page = partial(outputs.path_ending, (".html", ".htm"))
    parser.add_argument("--html", metavar="FILE", type=page, help="also write a page with thumbnails")
    running.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from viewer.cli.commands.check import page as findings_page
    from viewer.cli.commands.check import records

    jobs = running.find(args.paths, args)
    if args.html:  # before the work, which may take hours
        with outputs.writing(args.html):
            args.html.parent.stat()
        outputs.refuse_model(args.html, (job.path for job in jobs), "--html")
    with running.workers(args) as each:
        results = each(records.examine, {job: running.narrowed(args, job) for job in jobs})
    results = running.of_models(results, args.paths)
    files = [records.file_record(job, result, args.ignore) for job, result in results.items()]
    failed = {job: result for job, result in results.items() if isinstance(result, running.Failure)}

    if args.json:
        terminal.write_json({"files": [{k: v for k, v in file.items() if k != "thumbnail"} for file in files]})
    elif len(results) > 1 or not failed:
        terminal.write(check_text.lines(files))
    if args.html:
        findings_page.save(files, args.html)

    # A mistyped path among good ones must not pass for a model with faults.
    fatal = [failure for job, failure in failed.items() if len(failed) == len(results) or not job.path.exists()]
    if fatal:
        raise CommandError(fatal[0].message)
    return int(_fails(files, strict=args.strict))


def _fails(files: list[dict[str, Any]], *, strict: bool) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return any(finding["severity"] in failing for file in files for finding in file["findings"])


def _codes(text: str) -> list[str]:
    from viewer.analysis.checks.advice import known_codes
    from viewer.model.errors import unknown_name

    codes = [code.strip().lower() for code in text.split(",")]
    for code in codes:
        if code not in known_codes():
            raise argparse.ArgumentTypeError(unknown_name("finding", code, known_codes()))
    return codes
