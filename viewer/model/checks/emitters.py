"""Checking emitters."""

from dataclasses import replace

from viewer.model.checks.materials import check_numbers
from viewer.model.emitters import Emitter
from viewer.model.report import Report


def check_emitter(emitter: Emitter, report: Report) -> Emitter:
    return replace(emitter, **check_numbers(emitter, "emitter-repaired", emitter.name, report))
