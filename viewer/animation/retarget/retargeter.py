"""Retargeting: one model's clips, as tracks for another."""

from viewer.animation.retarget.transfer import Transfer
from viewer.model import Clip, ModelError, RenderModel, Track


class Retargeter:
    """Cheap to make; `tracks` does the work. The maps give a node for each of VRM's bone names."""

    def __init__(
        self,
        source: RenderModel,
        model: RenderModel,
        *,
        source_bones: dict[str, int] | None,
        bones: dict[str, int] | None,
        plant_feet: bool = True,
        mirror: bool = False,
        arm_spread: float = 0.0,  # degrees
        own_translations: bool = False,
    ) -> None:
        self._transfer, self._own_translations = Transfer(source, model), own_translations
        if not self._transfer.pairs:
            raise ModelError(f"none of the bones it moves is named like one of {model.name}")
        self.kind = "copied"
        self.unmatched: list[str] = self._transfer.unmatched
        self.doubts: list[tuple[str, str]] = []  # bone, reason

    def tracks(self, clip: Clip) -> list[Track]:
        return self._transfer.tracks(clip, own_translations=self._own_translations)

    def moved_nodes(self, clip: Clip) -> tuple[int, ...]:
        return tuple({track.item: None for track in self.tracks(clip) if track.moves_node})
