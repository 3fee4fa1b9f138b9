"""XNB's LZX. Each of its frames is a data block of a Microsoft cabinet, so libmspack can decode it as one."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from viewer.model import ModelError

_FULL_FRAME = 32768
_MOST_FRAMES = 0xFFFF  # that a cabinet can count
_LZX_64K_WINDOW = 0x1003
_MEMBER = "x"

_CABINET = struct.Struct("<4s4xI4xI4xBBHH6x")  # size, where the files are listed, version, folders, files
_FOLDER = struct.Struct("<IHH")  # where its blocks start, their number, compression
_FILE = struct.Struct("<I12x2s")  # size, name
_BLOCK = struct.Struct("<4xHH")  # packed size, unpacked size


class _Frame(NamedTuple):
    packed: bytes
    size: int


def decode_lzx(stream: bytes, size: int) -> bytes:
    """The `size` bytes that a run of frames holds. Raises `ModelError`."""
    from pylibmspack import CabArchive, MspackError

    frames = list(_frames(stream))
    held = sum(frame.size for frame in frames)
    if held != size:
        raise ModelError(f"its LZX frames hold {held:,} bytes, not the {size:,} declared; copy the file again")
    if len(frames) > _MOST_FRAMES:
        raise ModelError(f"{len(frames):,} LZX frames are more than can be read; build it without compression")
    if not size:
        return b""
    try:
        return bytes(CabArchive.from_bytes(_cabinet(frames, size)).read(_MEMBER, max_size=size))
    except MspackError as error:
        raise ModelError("its LZX data is damaged; copy the file again") from error
    except OSError as error:
        raise ModelError(f"unpacking LZX needs room in the temporary folder ({error}); free some") from error


def _frames(stream: bytes) -> Iterator[_Frame]:
    at = 0
    while at + 2 <= len(stream):
        size = _FULL_FRAME
        if stream[at] == 0xFF:
            size = int.from_bytes(stream[at + 1 : at + 3], "big")
            at += 3
        length = int.from_bytes(stream[at : at + 2], "big")
        if not length or not size:
            return
        at += 2 + length
        if at > len(stream):
            raise ModelError("an LZX frame runs past the end of the file; copy the file again")
        yield _Frame(stream[at - length : at], size)


def _cabinet(frames: list[_Frame], size: int) -> bytes:
    files_at = _CABINET.size + _FOLDER.size
    blocks_at = files_at + _FILE.size
    blocks = b"".join(_BLOCK.pack(len(frame.packed), frame.size) + frame.packed for frame in frames)
    header = _CABINET.pack(b"MSCF", blocks_at + len(blocks), files_at, 3, 1, 1, 1)
    return header + _FOLDER.pack(blocks_at, len(frames), _LZX_64K_WINDOW) + _FILE.pack(size, _MEMBER.encode()) + blocks
