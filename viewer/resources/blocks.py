"""Decoding block-compressed pixels that come without a header Pillow knows."""

from typing import Literal

import numpy as np

from viewer.maths import Pixels
from viewer.model import ModelError, limits

BlockFormat = Literal["DXT1", "DXT3", "DXT5"]

# Each one's number in the BC series, and the bytes in a block of 4x4 pixels.
_FORMATS: dict[BlockFormat, tuple[int, int]] = {"DXT1": (1, 8), "DXT3": (2, 16), "DXT5": (3, 16)}


def decode_blocks(data: bytes | memoryview, width: int, height: int, kind: BlockFormat) -> Pixels:
    """(height, width, 4) uint8, rows in their stored order. Bytes past the last block are ignored."""
    import PIL.Image

    if min(width, height) < 1:
        raise ModelError(f"an image of {width}x{height} has no pixels; save it again")
    limits.check("image_pixels", width * height)
    number, block_bytes = _FORMATS[kind]
    size = -(-width // 4) * -(-height // 4) * block_bytes
    if len(data) < size:
        raise ModelError(f"{width}x{height} in {kind} takes {size:,} bytes, but {len(data):,} are left; save it again")
    return np.array(PIL.Image.frombytes("RGBA", (width, height), bytes(data[:size]), "bcn", (number, kind)))
