import pytest

from tests.app.driver import Panels
from tests.support.sheets import sheet
from viewer import Geometry, ModelBuilder, Primitive
from viewer.app.shell.bars import status_summary
from viewer.app.viewport.picture import describe


def shown(state):
    return describe(state).overlays.bones, "2 bones" in status_summary(state, state.document)


@pytest.mark.parametrize("has_mesh", [True, False])
def test_a_static_mesh_shows_its_nodes_only_when_one_is_selected_or_the_mesh_is_off(has_mesh):
    builder, (positions, indices) = ModelBuilder(), sheet(2)
    mesh = builder.add_mesh("sheet", [Primitive(Geometry(positions), indices)]) if has_mesh else None
    builder.add_node("door", builder.add_node("van"), mesh=mesh)
    with Panels() as panels:
        panels.show(builder.build())
        state = panels.state
        assert shown(state) == (not has_mesh, not has_mesh)
        state.select(1)
        assert shown(state) == (True, True)
        state.select(None)
        state.display.mesh = False
        assert shown(state) == (True, True)
