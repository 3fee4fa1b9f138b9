"""An open stage, with what the readers of its prims share."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pxr import Tf, Usd, UsdUtils

from viewer.formats.contract import DAMAGED, REMEDY, Request
from viewer.formats.usd.layers import Layers
from viewer.model import ModelError, Track

# A layer may give any attribute a value of any type or length, and the library passes it on unchecked.
WRONG_VALUES = (Tf.ErrorException, TypeError, ValueError, IndexError, OverflowError)


class Stage:
    def __init__(self, usd: Any, request: Request, layers: Layers) -> None:
        self.usd = usd
        self.request, self.builder, self.report = request, request.builder, request.builder.report
        self.layers = layers
        # When values at rest are read.
        self.time = (
            Usd.TimeCode(usd.GetStartTimeCode()) if usd.HasAuthoredTimeCodeRange() else Usd.TimeCode.EarliestTime()
        )
        self.nodes: dict[Any, list[int]] = defaultdict(list)  # by prim path; a point instancer's prototype has several
        self.tracks: list[Track] = []  # for the clip; their times are time codes


@contextmanager
def opened(request: Request) -> Iterator[Stage]:
    """Its prims and their values expire at the end of the block."""
    with TemporaryDirectory(prefix="rigscope-", ignore_cleanup_errors=True) as folder:
        layers = Layers(request, Path(folder))
        hush = UsdUtils.CoalescingDiagnosticDelegate()  # while it lives, the library prints no warnings
        stage = None
        try:
            stage = Stage(Usd.Stage.Open(str(layers.copy())), request, layers)
            yield stage
        except WRONG_VALUES as error:
            raise ModelError(f"{DAMAGED} ({layers.reworded(str(error))}); {REMEDY}") from error
        except OSError as error:
            raise ModelError(f"cannot be copied to the temporary folder ({error.strerror}); make room there") from error
        finally:
            if stage:
                stage.usd = None  # Windows deletes no file that is open
            del hush
