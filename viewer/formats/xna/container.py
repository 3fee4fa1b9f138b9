"""The XNB container: its header and its compression."""

import struct
from typing import NamedTuple

from viewer.formats.xna.lzx import decode_lzx
from viewer.model import ModelError, limits

SIGNATURE = b"XNB"

_HEADER = struct.Struct("<3scBBI")
_PACKED_START = _HEADER.size + 4  # after the size of the unpacked body
_LZX, _LZ4, _KNI = 0x80, 0x40, 0xC0
_LZ4_BEST_RATIO = 255


class Container(NamedTuple):
    version: int  # 4 is XNA 3.1; 5 is XNA 4, MonoGame, FNA and KNI
    xbox: bool  # its buffers and pixels are big-endian
    body: bytes


def unpack(data: bytes) -> Container:
    """Raises `ModelError`. A declared size is checked against the limits before anything is allocated."""
    if not data.startswith(SIGNATURE):
        raise ModelError("not an XNB file; build it again")
    if len(data) < _HEADER.size:
        raise ModelError("the XNB header is cut short; copy the file again")
    _, platform, version, flags, size = _HEADER.unpack_from(data)
    if version not in (4, 5):
        raise ModelError(f"XNB version {version} is not read; build it with XNA 3.1 or 4, MonoGame or KNI")
    if size > len(data):
        raise ModelError(f"cut short: it has {len(data):,} of its {size:,} bytes; copy the file again")
    compression = flags & _KNI
    if size < (_PACKED_START if compression else _HEADER.size):
        raise ModelError(f"the XNB header gives an impossible size of {size} bytes; build it again")
    body = _decompress(compression, data[_HEADER.size : size]) if compression else data[_HEADER.size : size]
    return Container(version, platform == b"x", body)


def _decompress(compression: int, data: bytes) -> bytes:
    size, stream = int.from_bytes(data[:4], "little"), data[4:]
    limits.check("unpacked_bytes", size)
    body = {_LZX: decode_lzx, _LZ4: _decode_lz4, _KNI: _decode_kni}[compression](stream, size)
    if len(body) != size:
        raise ModelError(f"it does not unpack to the {size:,} bytes it declares; copy the file again")
    return body


def _decode_kni(stream: bytes, size: int) -> bytes:
    decode = {b"\0\2": _decode_lz4, b"\0\3": _decode_brotli}.get(stream[:2])
    if decode is None:
        raise ModelError(f"an unknown KNI compression ({stream[:2].hex(' ')}); build it with LZ4, Brotli or none")
    return decode(stream[2:], size)


def _decode_lz4(stream: bytes, size: int) -> bytes:
    import lz4.block

    if size > len(stream) * _LZ4_BEST_RATIO:
        raise ModelError(f"{len(stream):,} bytes of LZ4 cannot hold the {size:,} declared; copy the file again")
    try:
        return bytes(lz4.block.decompress(stream, uncompressed_size=size))
    except (lz4.block.LZ4BlockError, ValueError, OverflowError) as error:
        raise ModelError("its LZ4 data is damaged; copy the file again") from error


def _decode_brotli(stream: bytes, size: int) -> bytes:
    import brotli

    try:
        return bytes(brotli.Decompressor().process(stream, output_buffer_limit=size + 1))
    except brotli.error as error:
        raise ModelError("its Brotli data is damaged; copy the file again") from error
