"""What the window raises, and how it words what it catches."""


class NoDisplayError(RuntimeError):
    """No window can open: there is no display, or it offers no OpenGL 3.3."""


def describe(error: BaseException) -> str:
    """One line for an error that was not written for the user to read."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
