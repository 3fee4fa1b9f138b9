"""CNA's JSON models: CNJ versions 1 and 2, the `.model.json` before them, and `.skinnedmodel.json`."""

from viewer.formats.contract import Request
from viewer.formats.fields import parse_json
from viewer.formats.xna.cnj import documents
from viewer.formats.xna.cnj.model import add_model, add_skinned_model

__all__ = ["load"]


def load(request: Request) -> None:
    root = parse_json(request.data)
    if "cnjVersion" in root or "type" in root:
        documents.check_envelope(root, "Model", (1, 2))
    elif "meshes" not in root:
        request.builder.format = "CNA skinned model"
        add_skinned_model(root, request.resolver, request.builder)
        return
    request.builder.format = "CNJ"
    add_model(root, request.resolver, request.builder)
