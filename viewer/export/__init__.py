"""Writing any model as binary glTF."""

from viewer.export.glb import export_glb

__all__ = ["export_glb"]
