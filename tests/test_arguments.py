"""The Python interface refuses a senseless argument at once, before it can spoil a pose or a picture."""

from math import inf, nan

import numpy as np
import pytest

import viewer
from tests.support.scenes import square


def combined(instance, **options):
    return viewer.Combiner([instance, None], [5], [(0, 0, 0)], **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda one: viewer.Look("x-ray"), "unknown mode"),
        (lambda one: viewer.Look(exposure=nan), "finite"),
        (lambda one: one.seek(None, nan), "not a number"),
        (lambda one: viewer.AnimationPlayer(one).advance(inf), "finite"),
        (lambda one: combined(one).update((0, nan, 0)), "3 finite numbers"),
        (lambda one: combined(one).set_stages([0.5]), "whole numbers"),
        (lambda one: combined(one, hide_distance=nan), "not a number"),
        (lambda one: viewer.Crowd(one.model, 2, offsets=np.full((2, 3), nan)), "finite"),
    ],
)
def test_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(square())


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_VERTICES", "many")
    with pytest.raises(viewer.ModelError, match="RIGSCOPE_MAX_VERTICES must be a whole number"):
        square()
