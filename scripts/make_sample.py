"""Build the sample character: python scripts/make_sample.py [OUTPUT.glb]"""

import argparse
from pathlib import Path

from sample import body, clips, glb, head

DEFAULT_OUTPUT = Path(__file__).resolve().parent.parent / "assets" / "sample.glb"


def main() -> None:
    parser = argparse.ArgumentParser(description="Model, rig, paint and animate the sample fox.")
    parser.add_argument("output", nargs="?", type=Path, default=DEFAULT_OUTPUT)
    output = parser.parse_args().output
    data = glb.encode(body=head.fur() + body.parts(), face=head.features(), clips=clips.bake_all())
    output.write_bytes(data)
    print(f"Wrote {output} ({len(data) // 1000} kB)")


if __name__ == "__main__":
    main()
