"""The commands that mix clips and attach models."""

from viewer.app.shell.commands.command import Command, has_clips, has_model, show_tab, switch
from viewer.app.state.banner import Banner
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State


def _toggle_mix(state: State) -> None:
    """Closing the tab ends the mix, so that none goes on unseen."""
    state.mix.offered = not state.mix.offered
    if state.mix.offered:
        show_tab(state, "mix")
    else:
        state.mix.start_over()


def _attach(state: State) -> None:
    if state.document is None or state.selection.node is None:
        state.announce(Banner("warning", "Select the bone that is to carry the model, then attach it"))
    else:
        state.props.bone = state.document.model.nodes[state.selection.node]
        state.window_requests.append(WindowRequest.CHOOSE_PROP)


ROWS = (
    Command("mix", "Mix clips", "Tools/mix", (), _toggle_mix, has_clips, lambda state: state.mix.offered),
    switch("cross_fade", "Cross-fade", "Tools/mix", part="mix"),
    Command("attach", "Attach a model to the bone…", "Tools/mix", (), _attach, has_model),
)
