"""`rigscope report`."""

from viewer.cli.commands.report.command import add_arguments, run

__all__ = ["add_arguments", "run"]
