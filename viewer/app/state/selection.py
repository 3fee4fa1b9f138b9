"""Which nodes are selected, and which one the pointer is over."""

from dataclasses import dataclass


@dataclass
class Selection:
    """The one selection that viewport, tree, inspector and timeline share. Values are node indices."""

    node: int | None = None  # the active one
    reveal: bool = False  # the tree should unfold and scroll to `node`, and then clear this
    hovered: int | None = None
    others: tuple[int, ...] = ()  # selected besides the active one, the earliest first
    _hovered_now: int | None = None

    @property
    def nodes(self) -> tuple[int, ...]:
        """All that are selected, the active one last."""
        return () if self.node is None else (*self.others, self.node)

    def hover(self, node: int) -> None:
        """Call on every frame that the pointer is over a bone; `hovered` follows for all panels alike."""
        self._hovered_now = node

    def end_frame(self) -> None:
        self.hovered, self._hovered_now = self._hovered_now, None
