"""Wording that findings, commands and the window share."""


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 joint" or "1,200 joints". `many` is for a plural that takes more than an s."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
