"""`rigscope render`."""

from viewer.cli.commands.render.command import add_arguments, run

__all__ = ["add_arguments", "run"]
