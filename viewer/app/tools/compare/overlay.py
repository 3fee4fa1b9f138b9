"""The other version, as a ghost in step with the timeline."""

from viewer.app.viewport.context import ViewportContext
from viewer.gpu.overlays import Ghost

_COLOUR = 0xE879F9  # unlike the onion skins, the bones and the selection
_OPACITY = 0.35


def ghost(context: ViewportContext) -> Ghost | None:
    comparison, shown = context.state.comparison, context.document.instance
    if comparison.other is None or not comparison.ghost or not context.alone:
        return None
    from viewer.analysis.diff import pair_clips

    other = comparison.other.instance
    clip = next((old for old, new in pair_clips(other.model, shown.model) if new and new is shown.clip), None)
    other.adjustment = shown.adjustment
    other.seek(clip, shown.time)
    # Drawing reconciles the axes, which leaves the unit.
    other.world = shown.space.axes_to(other.space) @ other.space.conversion_to(shown.space)
    return Ghost(other, _COLOUR, _OPACITY, "over", context.scale)
