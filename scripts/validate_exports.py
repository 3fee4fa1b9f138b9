"""Export every corpus model that loads, and put each through Khronos's glTF validator. Needs Node.js and npm.

RIGSCOPE_CORPUS=FOLDER python scripts/validate_exports.py [FAMILY...]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import viewer

# Answers each path on its input with a line: that file's errors, as JSON.
VALIDATE = """
const validator = require("gltf-validator"), fs = require("fs");
(async () => {
  for await (const path of require("readline").createInterface({input: process.stdin})) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), {maxIssues: 0});
    console.log(JSON.stringify(report.issues.messages.filter(message => message.severity === 0)));
  }
})();
"""


def models(corpus: Path, families: list[str]) -> Iterator[tuple[Path, viewer.RenderModel]]:
    for listing in sorted(corpus.glob("*/expected.json")):
        folder = listing.parent
        for case in json.loads(listing.read_text("utf-8"))["cases"] if folder.name in families or not families else ():
            path, search = folder / case["file"], [folder / place for place in case.get("search", [])]
            try:
                yield path.relative_to(corpus), viewer.load(path, search_paths=search)
            except viewer.ModelError:
                continue


def main() -> int:
    corpus, npm = os.environ.get("RIGSCOPE_CORPUS"), shutil.which("npm")
    if not corpus or not npm:
        sys.exit(__doc__)
    total = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([npm, "install", "--silent", "--prefix", folder, "gltf-validator"], check=True)
        output, pipe = Path(folder, "export.glb"), subprocess.PIPE
        with subprocess.Popen(["node", "-e", VALIDATE], cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8") as node:
            assert node.stdin and node.stdout
            for name, model in models(Path(corpus), sys.argv[1:]):
                viewer.export_glb(model, output)
                print(output, file=node.stdin, flush=True)
                errors = json.loads(node.stdout.readline())
                total, failed = total + 1, failed + bool(errors)
                for error in {error["code"]: error for error in errors}.values():
                    print(f"{name}: {error['code']} at {error.get('pointer')}: {error['message']}", flush=True)
    print(f"{total - failed} of {total} exports have no errors")
    return 1 if failed or not total else 0


if __name__ == "__main__":
    sys.exit(main())
