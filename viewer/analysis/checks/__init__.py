"""The rig check: what loading noticed, and the faults that it takes a closer look to find."""

from collections.abc import Iterator

from viewer.analysis.checks.binds import bind_faults
from viewer.analysis.checks.clips import clip_findings
from viewer.analysis.checks.nodes import node_faults
from viewer.analysis.checks.surfaces import surface_faults
from viewer.analysis.checks.weights import weight_faults
from viewer.model import Finding, RenderModel
from viewer.model.report import SEVERITIES

__all__ = ["check"]


def check(model: RenderModel, *, max_joints: int | None = None, max_influences: int | None = None) -> list[Finding]:
    """Every finding, most severe first. The budgets are an engine's: joints in one draw, and joints on one vertex."""
    model.prepare()
    return check_as_read(model, max_joints, max_influences)


def check_as_read(
    model: RenderModel, max_joints: int | None = None, max_influences: int | None = None
) -> list[Finding]:
    """`check`, decoding no image: for a model whose pixels went to the GPU and were let go."""
    # Where both know a code, the check's finding stays: it says which node and vertices.
    found = {finding.code: finding for finding in (*model.report.findings, *_faults(model, max_joints, max_influences))}
    return sorted(found.values(), key=lambda finding: SEVERITIES.index(finding.severity))


def _faults(model: RenderModel, max_joints: int | None, max_influences: int | None) -> Iterator[Finding]:
    yield from weight_faults(model, max_joints, max_influences)
    yield from bind_faults(model)
    yield from node_faults(model)
    yield from surface_faults(model)
    yield from clip_findings(model)
