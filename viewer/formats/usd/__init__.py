"""Universal Scene Description, through Pixar's library: text, crate and USDZ packages."""

from viewer.formats.contract import Request
from viewer.formats.usd import variants
from viewer.formats.usd.scene import add_scene
from viewer.formats.usd.stage import opened


def load(request: Request) -> None:
    with opened(request) as stage:
        variants.choose(stage)
        add_scene(stage)


def entries(request: Request) -> list[str]:
    with opened(request) as stage:
        return variants.choices(stage.usd)
