"""The Face tab: a VRM avatar's expressions, and the switch that makes its eyes follow the camera."""

from imgui_bundle import imgui

from viewer.animation.modifiers.expressions import weights_in
from viewer.app.shell.tool import Tool
from viewer.app.state.state import State
from viewer.app.tools.morphs.tool import draw_slider, reset_all_button, reset_button
from viewer.app.ui import lists, theme, widgets
from viewer.model.name_matching import labels
from viewer.scene.description import CAMERA
from viewer.words import counted


class FacePanel:
    def title(self, state: State) -> str:
        return "Face"

    def visible(self, state: State) -> bool:
        avatar = state.document and state.document.model.avatar
        return bool(avatar and (avatar.expressions or avatar.look_at))

    def draw(self, state: State) -> None:
        if state.document is None or (avatar := state.document.model.avatar) is None:
            return
        if avatar.look_at:
            changed, follows = imgui.checkbox("Look at the camera", state.subject.look_at == CAMERA)
            widgets.mark("expressions:follow")
            if changed:
                state.change(look_at=CAMERA if follows else None)
        _draw_header(state, len(avatar.expressions))
        names, weights = labels(state.document.model.expressions), weights_in(state.document.instance.pose)
        with lists.Scrolling("expressions:list", len(avatar.expressions), state.document) as numbers:
            for number in numbers:
                imgui.set_cursor_pos((0, number * theme.ROW))
                name, label = f"expression:{number}", names[number]
                held, note = label in state.subject.expressions, "on or off" * avatar.expressions[number].binary
                weight = draw_slider(name, label, note, float(weights.get(number, 0.0)), held)
                if reset_button(name, held):
                    state.hold("expressions", {label: None})
                if weight is not None:
                    state.hold("expressions", {label: min(max(weight, 0.0), 1.0)})


def _draw_header(state: State, count: int) -> None:
    left, width = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
    imgui.align_text_to_frame_padding()
    widgets.text(counted(count, "expression"), theme.DIM)
    if reset_all_button("expressions:reset", left + width, enabled=bool(state.subject.expressions)):
        state.change(expressions={})


TOOL = Tool(tabs={"expressions": FacePanel})
