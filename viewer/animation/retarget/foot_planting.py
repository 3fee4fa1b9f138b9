"""Foot planting: where a retargeted foot must go so that it slides no more than the source's does."""

import numpy as np

from viewer.animation.foot_contacts import contact_spans
from viewer.maths import Bools, Floats

_EASE = 0.2  # seconds before and after a contact


def planting_offsets(times: Floats, ankle: Floats, guide: Floats, planted: Bools) -> Floats:
    """(frames, 3) to add to an ankle's positions. `guide` is the source's ankle, at the character's size and ground.

    Through a contact the ankle has the guide's height, and keeps one distance from it along the ground.
    """
    offsets, apart = np.zeros_like(ankle), ankle - guide
    spans, end = contact_spans(planted), len(times) - 1
    for first, last in spans:
        span = slice(first, last + 1)
        # A clip's ends stay where they are, so that a loop still closes.
        held = apart[0] if first == 0 else apart[end] if last == end else apart[span].mean(axis=0)
        offsets[span] = held * (1, 0, 1) - apart[span]
    for before, after in zip([None, *(last for _, last in spans)], [*(first for first, _ in spans), None], strict=True):
        gap = slice(0 if before is None else before + 1, after)
        length = times[end if after is None else after] - times[before or 0]
        for edge in (before, after):
            if edge is not None and length > 0:
                near = (1 - np.abs(times[gap] - times[edge]) / min(_EASE, length)).clip(0)
                offsets[gap] += offsets[edge] * (near * near * (3 - 2 * near))[:, None]
    return offsets
