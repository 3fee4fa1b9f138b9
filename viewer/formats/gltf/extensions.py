"""Which extensions are understood. Each is read in the module of the thing it extends."""

from viewer.formats.gltf.document import Document
from viewer.model import ModelError, Report

UNLIT = "KHR_materials_unlit"

SUPPORTED = frozenset({UNLIT})


def check(document: Document, report: Report) -> None:
    """Refuse a file that requires an unknown extension, and report those it only uses."""
    required = [name for name in document.root.texts("extensionsRequired") if name not in SUPPORTED]
    if required:
        names, them = ", ".join(map(repr, required)), "them" if len(required) > 1 else "it"
        raise ModelError(f"needs {names}, which rigscope cannot read; export the model without {them}")
    for name in document.root.texts("extensionsUsed"):
        if name not in SUPPORTED:
            report.info("extension-ignored", name, f"{name} is not supported; the model is shown without it")
