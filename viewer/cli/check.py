"""`rigscope check`: the faults of models, folders and archives."""

import argparse
from pathlib import Path
from typing import Any

from viewer.cli import batch, check_text, failures, options, terminal
from viewer.cli.failures import CommandError

FAULTS, COULD_NOT_RUN = 1, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a model, a folder or an archive")
    options.add_loading(parser)
    options.add_json(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings as well as errors")
    parser.add_argument(
        "--ignore", metavar="CODE", type=_codes, action="extend", default=[], help="leave it out; may be repeated"
    )
    parser.add_argument("--max-joints", metavar="N", type=batch.positive, help="an engine's most joints in one draw")
    parser.add_argument("--max-influences", metavar="N", type=batch.positive, help="its most joints on one vertex")
    parser.add_argument("--html", metavar="FILE", type=_page_path, help="also write a page with thumbnails")
    batch.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    try:
        return _check(args)
    except BrokenPipeError:
        raise
    except Exception as error:
        failures.show(error)
        return COULD_NOT_RUN


def _check(args: argparse.Namespace) -> int:
    from viewer.cli import check_records, html_page

    if args.html and not args.html.parent.is_dir():  # before the work, which may take hours
        raise CommandError(f"cannot write {args.html}: its folder does not exist; make it first")
    jobs = batch.find(args.paths, args)
    if args.html and args.html.exists() and any(job.path.exists() and job.path.samefile(args.html) for job in jobs):
        raise CommandError(f"{args.html} is among the inputs, and is never overwritten; give --html another name")
    results = batch.each(check_records.examine, {job: batch.narrowed(args, job) for job in jobs}, args)
    results = batch.of_models(results, args.paths)
    files = [check_records.file_record(job, result, args.ignore) for job, result in results.items()]
    failed = {job: result for job, result in results.items() if isinstance(result, batch.Failure)}

    if args.json:
        terminal.write_json({"files": [{k: v for k, v in file.items() if k != "thumbnail"} for file in files]})
    elif len(results) > 1 or not failed:
        terminal.write(check_text.lines(files))
    terminal.flush()  # a failure to print must not pass for a model with faults
    if args.html:
        html_page.save(files, args.html)

    # A mistyped path among good ones must not pass for a model with faults.
    fatal = [failure for job, failure in failed.items() if len(failed) == len(results) or not job.path.exists()]
    if fatal:
        terminal.note(fatal[0].message)
        return COULD_NOT_RUN
    return FAULTS if _fails(files, strict=args.strict) else 0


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


def _page_path(text: str) -> Path:
    if Path(text).suffix.lower() not in (".html", ".htm"):
        raise argparse.ArgumentTypeError(f"{text!r} must end in .html")
    return Path(text)
