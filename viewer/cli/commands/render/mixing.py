"""The clips that a `Shot` mixes in, and the models that it attaches."""

from viewer.analysis.phase import mix_layers
from viewer.animation import ModelInstance
from viewer.animation.attachment import Attachment
from viewer.animation.rig import ClipKey
from viewer.cli.commands.render.shot import Shot
from viewer.cli.options import choosing
from viewer.cli.output.failures import CommandError
from viewer.loading import load
from viewer.model import Clip, RenderModel


class Mixer:
    def __init__(self, model: RenderModel, shot: Shot) -> None:
        if shot.blend_from and not shot.blends:
            raise CommandError("--blend-from needs a clip to mix in; add --blend CLIP=WEIGHT")
        self._weights: dict[ClipKey, float] = {choosing.clip(model, name): weight for name, weight in shot.blends}
        self._mask = choosing.bones(model, shot.blend_from) or None
        bones = choosing.bones(model, (name for name, _ in shot.attachments))
        self._attachments = [
            Attachment(load(path, search_paths=shot.search_paths, dress=True, encoding=shot.encoding), model, bone)
            for bone, (_, path) in zip(bones, shot.attachments, strict=True)
        ]

    def pose(self, instance: ModelInstance, clip: Clip | None, time: float) -> None:
        if self._weights:
            instance.blend(mix_layers(instance.model, clip, time, self._weights), mask=self._mask)
        else:
            instance.seek(clip, time)

    def carried(self, instance: ModelInstance) -> list[ModelInstance]:
        return [attachment.follow(instance) for attachment in self._attachments]
