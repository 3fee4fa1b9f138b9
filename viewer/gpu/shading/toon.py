"""What MToon asks of the renderer: an outline, moving UVs and a place in the draw order."""

from viewer.model import Material, Part

OUTLINE_NUMBERS = {"none": 0, "world": 1, "screen": 2}  # `OUTLINE` in shaders/toon_outline.glsl
_QUEUE_SPAN = 19  # puts offsets of 0 to 9, with depth writes, before those of -9 to 0 without


def has_outline(part: Part, material: Material) -> bool:
    wanted = material.toon and material.outline_mode != "none" and material.outline_width > 0
    return wanted and part.mode == "triangles" and "normals" in part.block.streams


def animates_uvs(material: Material) -> bool:
    return material.toon and any((material.scroll_u, material.scroll_v, material.uv_spin))


def blends_with_depth(material: Material) -> bool:
    return material.toon and material.blends_with_depth and material.alpha_mode == "blend"


def render_queue(material: Material) -> int:
    """Blended parts are drawn by rising queue, and within one from back to front. Other shadings are in queue 0."""
    return material.render_queue - _QUEUE_SPAN * blends_with_depth(material) if material.toon else 0
