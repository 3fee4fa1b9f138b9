"""A workspace in place of MODEL."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from viewer.cli.options import common
from viewer.cli.output import findings

if TYPE_CHECKING:
    from pathlib import Path

    from viewer.scene.description import SceneDescription
    from viewer.scene.workspace_files import OpenedWorkspace


def opened(path: Path, args: argparse.Namespace, read: common.Reader) -> OpenedWorkspace | None:
    """None if `path` is no workspace. Says what is left out. `read` is `common.reader(args)`."""
    from viewer.scene.workspace import is_workspace

    if not is_workspace(path):
        return None

    from viewer.scene.workspace_files import open_workspace
    from viewer.settings import Settings

    allowed = [*args.allowed_folders, *Settings().trusted_files(path)]
    workspace = open_workspace(path, read, common.search_paths(args), allowed)
    findings.note_each(workspace.findings)
    return workspace


def saved_scene(args: argparse.Namespace, read: common.Reader) -> SceneDescription | None:
    """What the other options override, if MODEL is a workspace."""
    workspace = opened(args.model, args, read)
    return None if workspace is None else workspace.description
