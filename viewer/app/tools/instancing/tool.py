"""The Many tab: the settings of a scatter or crowd, and what it costs."""

from dataclasses import replace

from imgui_bundle import imgui

from viewer.app.shell.commands import Command, has_model, show_tab
from viewer.app.shell.tool import Tool
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Kind, Many
from viewer.app.ui import forms, theme, widgets
from viewer.compose.levels import Stages
from viewer.compose.scatter import fitting_spacing
from viewer.gpu.resources.combined import STAGE_TINTS

_KINDS: dict[Kind, str] = {
    "one": "The model alone. Scatter it to try its detail levels, or make a crowd that plays its clip.",
    "scatter": "Copies at rest, merged into one model. Each shows the level that its distance calls for.",
    "crowd": "Each member plays the chosen clip from a start of its own.",
}
_MOST = 10_000


class ManyPanel:
    def __init__(self) -> None:
        self._spacing = per_document(fitting_spacing)

    def title(self, state: State) -> str:
        return "Many"

    def visible(self, state: State) -> bool:
        return state.of(Many).offered

    def draw(self, state: State) -> None:
        if state.main is None:
            return
        many = state.of(Many)
        before = replace(many)
        many.kind = forms.segments("many", _KINDS, many.kind)
        widgets.wrapped(_KINDS[many.kind], theme.DIM)
        if many.kind != "one":
            _draw_settings(many, self._spacing(state.main))
            imgui.separator()
            if many.problem:
                widgets.wrapped(many.problem, theme.WARNING)
            else:
                _draw_costs(many)
        state.redraw |= many != before


def _draw_settings(many: Many, fitting: float) -> None:
    scatter = many.scatter
    forms.field_label("Count")
    count = round(forms.slider("many:count", scatter.count, (1, _MOST), "%.0f", logarithmic=True)[1])
    widgets.tooltip("Ctrl+click to type")
    forms.field_label("Spacing")
    spacing = scatter.spacing or fitting
    spaced, spacing = forms.slider("many:spacing", spacing, (fitting / 4, fitting * 20), "%.4g", logarithmic=True)
    widgets.tooltip("In the model's units; Ctrl+click to type")
    random, seed = forms.checkbox("many:random", "At random", scatter.random), scatter.seed
    if random:
        imgui.same_line()
        seed += imgui.button("Shuffle")
        widgets.mark("many:shuffle")
    kept = spacing if spaced and spacing > 0 else scatter.spacing
    many.scatter = replace(scatter, count=count, spacing=kept, random=random, seed=seed)
    if many.kind == "scatter":
        many.tint = forms.checkbox("many:tint", "Tint by stage", many.tint)
    many.flying = forms.checkbox("many:fly", "Fly through", many.flying)


def _draw_costs(many: Many) -> None:
    widgets.section_header("Cost", "of the latest picture")
    update = f"{many.update_seconds * 1000:.2f} ms"
    for label, value in (("Draws", f"{many.draws:,}"), ("Triangles", f"{many.triangles:,}"), ("Update", update)):
        forms.label(label)
        widgets.text(value)
    widgets.tooltip("Choosing stages or posing members, on the CPU")
    if many.kind == "scatter" and many.stages is not None:
        imgui.separator()
        _draw_stages(many, many.stages)


def _draw_stages(many: Many, stages: Stages) -> None:
    widgets.section_header("Stages", "and their copies")
    starts = ["nearest", *(f"beyond {distance:g}" for distance in stages.distances)]
    for stage, (start, copies) in enumerate(zip(starts, many.per_stage, strict=False)):
        colour = theme.from_linear(STAGE_TINTS[stage % len(STAGE_TINTS)]) if many.tint else theme.TEXT
        _draw_stage(f"Stage {stage}", start, copies, colour)
    if stages.hide_distance is not None:
        hidden = max(many.scatter.count - sum(many.per_stage), 0)
        _draw_stage("Hidden", f"beyond {stages.hide_distance:g}", hidden, theme.TEXT)


def _draw_stage(name: str, start: str, copies: int, colour: int) -> None:
    left, width = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
    forms.label(name, colour)
    widgets.text(start, theme.DIM)
    imgui.same_line(left + width - widgets.text_width(f"{copies:,}") - 1)
    widgets.text(f"{copies:,}")


def _toggle_many(state: State) -> None:
    many = state.of(Many)
    many.offered = not many.offered
    if many.offered:
        show_tab(state, "many")
    else:
        many.kind = "one"


TOOL = Tool(
    commands=(
        Command("many", "Scatter or crowd", "Tools", (), _toggle_many, has_model, lambda state: state.of(Many).offered),
    ),
    tabs={"many": ManyPanel},
    file_changed=lambda state: state.of(Many).start_over(),
)
