"""Which nodes are selected, and which one the pointer is over."""

from dataclasses import dataclass

from viewer.model import RenderModel
from viewer.model.name_matching import labels


@dataclass
class Selection:
    """The one selection that viewport, tree, inspector and timeline share. Values are the subject's nodes."""

    node: int | None = None  # the active one
    reveal: bool = False  # the tree should unfold and scroll to `node`, and then clear this
    hovered: int | None = None
    others: tuple[int, ...] = ()  # selected besides the active one, the earliest first
    whole: bool = False  # the object itself is selected, and none of its nodes
    _hovered_now: int | None = None

    @property
    def nodes(self) -> tuple[int, ...]:
        """All that are selected, the active one last."""
        return () if self.node is None else (*self.others, self.node)

    def carried(self, old: RenderModel, new: RenderModel) -> "Selection":
        """The same bones, by name, in another reading of the file."""
        found = (labels(new.nodes).find(labels(old.nodes)[node]) for node in self.nodes)
        nodes = [*dict.fromkeys(index for index in found if index is not None)]
        return Selection(nodes[-1] if nodes else None, bool(nodes), others=tuple(nodes[:-1]), whole=self.whole)

    def hover(self, node: int) -> None:
        """Call on every frame that the pointer is over a bone; `hovered` follows for all panels alike."""
        self._hovered_now = node

    def end_frame(self) -> None:
        self.hovered, self._hovered_now = self._hovered_now, None
