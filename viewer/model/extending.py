"""Adding clips to a model that is already built."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.model.collection import Collection
from viewer.model.drafts import ClipDraft
from viewer.model.render_model import RenderModel
from viewer.model.validation.clips import ClipChecker


def with_clips(model: RenderModel, drafts: Sequence[ClipDraft]) -> RenderModel:
    """A model that shares everything with this one, its report too, and has these clips after its own."""
    nodes, order = list(model.nodes), np.arange(len(model.nodes))
    checker = ClipChecker(
        nodes, order, {"material": [*model.materials], "expression": [*model.expressions]}, model.report
    )
    clips = list(model.clips)
    with np.errstate(all="ignore"):
        for draft in drafts:
            if clip := checker.check(draft, len(clips)):
                clips.append(clip)
    return replace(model, clips=Collection("clip", clips))
