"""The burn-in: a clip's name and frame number, in a picture's corner."""

import numpy as np
from PIL import Image, ImageDraw

from viewer.maths import Pixels
from viewer.model import Clip
from viewer.resources.fonts import font_for

_PLATE = (16, 16, 16, 255)  # opaque, so the text reads alike on any background
_LONGEST_NAME = 200


class Stamp:
    """The plate keeps one size throughout, and a long name gives way to the number."""

    def __init__(self, clip: Clip | None, size: tuple[int, int]) -> None:
        self._clip = clip
        name = "No clip" if clip is None else " ".join(clip.name[:_LONGEST_NAME].split())
        name = "".join(filter(str.isprintable, name))
        height = max(round(min(size) / 30), 11)
        self._font, self._margin = font_for(name, height), height // 2
        ends = (clip.first_frame, clip.last_frame) if clip else ()
        number_width = max((self._font.getlength("0" * len(str(end))) + height for end in ends), default=0)
        self._name = name
        while name and self._font.getlength(self._name) > size[0] - number_width - 4 * self._margin:
            name = name[:-1]
            self._name = f"{name}..." if name else ""
        self._size = (round(self._font.getlength(self._name) + number_width) + 2 * self._margin, round(height * 1.7))

    def number(self, time: float) -> str:
        """The nearest frame, as the timeline numbers it."""
        if (clip := self._clip) is None:
            return ""
        return str(clip.first_frame + (clip.frame_count if time >= clip.duration else round(time * clip.fps)))

    def on(self, frame: Pixels, time: float) -> Pixels:
        plate, (width, height) = Image.new("RGBA", self._size, _PLATE), self._size
        pen = ImageDraw.Draw(plate)
        pen.text((self._margin, height / 2), self._name, "white", self._font, "lm")
        pen.text((width - self._margin, height / 2), self.number(time), "white", self._font, "rm")
        picture = Image.fromarray(frame).copy()
        picture.paste(plate, (self._margin, picture.height - height - self._margin))
        return np.asarray(picture)
