"""Time the refusal of files that declare absurd sizes or nest without end, under a 1 GiB cap. See docs/limits.md."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.absurd import load_all

ALLOWED = 1.0  # CPU seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds = {name: spent for name, (_, _, spent) in load_all(Path(folder)).items()}
    slowest = max(seconds, key=seconds.__getitem__)
    print(f"{len(seconds)} files; the slowest is {slowest}, at {seconds[slowest]:.2f} s")
    if seconds[slowest] >= ALLOWED:
        sys.exit(f"expected under {ALLOWED} s")


if __name__ == "__main__":
    main()
