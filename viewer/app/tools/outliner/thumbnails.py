"""Small copies of a model's images, made off the UI thread because decoding can take seconds."""

import itertools
import threading
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from viewer.model import Image

LONGEST_SIDE = 384  # texels

_ids = itertools.count(1 << 30)  # past any GL texture's name, within the 32 bits that the bindings take


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """Shown as `imgui.ImTextureRef(thumbnail.id)`. The UI renderer keeps its texture for as long as it lives."""

    full_size: tuple[int, int]
    size: tuple[int, int]
    rgba: bytes
    smooth: bool = False  # a picture shown near its own size, and not texels to inspect
    id: int = field(default_factory=_ids.__next__)


living: WeakValueDictionary[int, Thumbnail] = WeakValueDictionary()


class Thumbnails:
    """Makes one at a time, and only while asked, so scrolling past a thousand images queues nothing."""

    def __init__(self) -> None:
        self._made: dict[Image, Thumbnail | None] = {}
        self._worker: threading.Thread | None = None

    def ready(self, image: Image) -> bool:
        """Never waits. Ask again on each frame until it is true."""
        if image in self._made:
            return True
        if self._worker is None or not self._worker.is_alive():
            self._worker = threading.Thread(target=self._make, args=(image,), name="thumbnail", daemon=True)
            self._worker.start()
        return False

    def __getitem__(self, image: Image) -> Thumbnail | None:
        """Of an image that is ready. None if it is missing or unreadable."""
        thumbnail = self._made[image]
        if thumbnail is not None:
            living[thumbnail.id] = thumbnail
        return thumbnail

    def _make(self, image: Image) -> None:
        thumbnail = None
        try:
            thumbnail = _shrunk(image)
        finally:
            self._made[image] = thumbnail


def _shrunk(image: Image) -> Thumbnail | None:
    import PIL.Image

    pixels = image.pixels()
    if pixels is None:
        return None
    picture = PIL.Image.fromarray(pixels)
    full_size = picture.size
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), PIL.Image.Resampling.BOX)
    return Thumbnail(full_size, picture.size, picture.tobytes())
