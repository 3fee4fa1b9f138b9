"""LZX with a 64 KiB window, as XNB frames it. The terms are those of Microsoft's specification, [MS-PATCH].

LZX is LZ77 with Huffman codes. Its output is cut into blocks, each with its own codes, and independently into frames,
each of which starts on a fresh word of input.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from viewer.model import ModelError

_FULL_FRAME = 32768
_VERBATIM, _ALIGNED, _UNCOMPRESSED = 1, 2, 3
_LONGEST_CODE = 16
_LITERALS = 256
_MAIN_SYMBOLS = _LITERALS + 32 * 8  # a match's symbol is one of 32 position slots and one of 8 length headers
_LENGTH_SYMBOLS = 249
_FOOTER_BITS = [max(slot // 2 - 1, 0) for slot in range(32)]
_BASE_OFFSETS = list(accumulate((1 << bits for bits in _FOOTER_BITS), initial=-2))
_SHIFTS = np.arange(16, 0, -1, dtype=np.uint32)


class _Frame(NamedTuple):
    packed: bytes
    size: int


class _DamageError(Exception):
    pass


def decode_lzx(stream: bytes, size: int) -> bytes:
    """The `size` bytes that a run of frames holds. Raises `ModelError`."""
    frames = list(_frames(stream))
    held = sum(frame.size for frame in frames)
    if held != size:
        raise ModelError(f"its LZX frames hold {held:,} bytes, not the {size:,} declared; copy the file again")
    decoder = _Decoder()
    try:
        for frame in frames:
            decoder.decode(frame)
    except (_DamageError, IndexError) as error:  # an index fails past the end of the input, or in an empty tree
        raise ModelError("its LZX data is damaged; copy the file again") from error
    if decoder.translation_size:
        _undo_call_translation(decoder.output, decoder.translation_size)
    return bytes(decoder.output)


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


class _Tree:
    """A canonical Huffman code. `symbols` gives, for any 16 bits, the symbol whose code they begin with."""

    def __init__(self, lengths: list[int]) -> None:
        self.lengths = lengths
        used = sorted((symbol for symbol, length in enumerate(lengths) if length), key=lengths.__getitem__)
        shares = [1 << (_LONGEST_CODE - lengths[symbol]) for symbol in used]
        if used and sum(shares) != 1 << _LONGEST_CODE:
            raise _DamageError
        self.symbols = np.repeat(np.array(used, np.uint16), np.array(shares, np.intp)).data


class _Bits:
    """Little-endian 16-bit words, read from the highest bit. `ahead` gives the 16 bits that start at any position."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0
        words = np.frombuffer(data + bytes(4), "<u2", len(data) // 2 + 2).astype(np.uint32)
        pairs = words[:-1] << 16 | words[1:]
        self.ahead = (pairs[:, None] >> _SHIFTS).astype(np.uint16).ravel().data

    def read(self, count: int) -> int:
        value = self.ahead[self.at] >> (16 - count)
        self.at += count
        return value

    def symbol(self, tree: _Tree) -> int:
        symbol = tree.symbols[self.ahead[self.at]]
        self.at += tree.lengths[symbol]
        return symbol

    def take(self, count: int) -> bytes:
        """Whole bytes, from a position between two."""
        start = self.at // 8
        if start + count > len(self.data):
            raise _DamageError
        self.at += count * 8
        return self.data[start : start + count]


class _Decoder:
    """All that carries over from one frame to the next."""

    def __init__(self) -> None:
        self.output = bytearray()
        self.translation_size = 0
        self._repeated_offsets = [1, 1, 1]
        self._block_type = 0
        self._block_end = 0  # in the output
        self._padded = False  # whether a byte of padding is still to follow an uncompressed block
        self._main = _Tree([0] * _MAIN_SYMBOLS)
        self._length = _Tree([0] * _LENGTH_SYMBOLS)
        self._aligned = _Tree([])

    def decode(self, frame: _Frame) -> None:
        end = len(self.output) + frame.size
        bits = _Bits(frame.packed)
        if not self.output and bits.read(1):
            self.translation_size = bits.read(16) << 16 | bits.read(16)
        if self._block_type == _UNCOMPRESSED:
            self._copy(bits, min(self._block_end, end))
            bits = _Bits(frame.packed[bits.at // 8 :])  # words start anew after it, even at an odd byte
        while len(self.output) < end:
            self._decode_block(bits, end)
        if bits.at > len(bits.data) * 8:
            raise _DamageError

    def _decode_block(self, bits: _Bits, frame_end: int) -> None:
        if len(self.output) == self._block_end:
            self._read_header(bits)
        decode = self._copy if self._block_type == _UNCOMPRESSED else self._expand
        decode(bits, min(self._block_end, frame_end))

    def _read_header(self, bits: _Bits) -> None:
        self._block_type = bits.read(3)
        size = bits.read(16) << 8 | bits.read(8)
        self._block_end += size
        if not size or self._block_type not in (_VERBATIM, _ALIGNED, _UNCOMPRESSED):
            raise _DamageError
        if self._block_type == _UNCOMPRESSED:
            bits.at += 16 - bits.at % 16
            self._repeated_offsets = [int.from_bytes(bits.take(4), "little") for _ in range(3)]
            self._padded = size % 2 == 1
            return
        if self._block_type == _ALIGNED:
            self._aligned = _Tree([bits.read(3) for _ in range(8)])
        before = self._main.lengths
        self._main = _Tree(_read_lengths(bits, before[:_LITERALS]) + _read_lengths(bits, before[_LITERALS:]))
        self._length = _Tree(_read_lengths(bits, self._length.lengths))

    def _copy(self, bits: _Bits, end: int) -> None:
        self.output += bits.take(end - len(self.output))
        if self._padded and end == self._block_end and bits.at < len(bits.data) * 8:  # else it opens the next frame
            bits.take(1)
            self._padded = False

    def _expand(self, bits: _Bits, end: int) -> None:
        """Literals and matches, up to `end` in the output. Nearly all the time goes here, so `bits` is read inline."""
        output, ahead, at = self.output, bits.ahead, bits.at
        main, main_lengths = self._main.symbols, self._main.lengths
        long, long_lengths = self._length.symbols, self._length.lengths
        low, low_lengths = self._aligned.symbols, self._aligned.lengths
        aligned = self._block_type == _ALIGNED
        offset, second, third = self._repeated_offsets
        written = len(output)
        while written < end:
            symbol = main[ahead[at]]
            at += main_lengths[symbol]
            if symbol < _LITERALS:
                output.append(symbol)
                written += 1
                continue

            slot, length = (symbol - _LITERALS) >> 3, (symbol & 7) + 2
            if length == 9:
                symbol = long[ahead[at]]
                at += long_lengths[symbol]
                length += symbol

            if slot > 2:
                count = _FOOTER_BITS[slot]
                if aligned and count >= 3:  # the lowest three bits have a code of their own
                    footer = ahead[at] >> (19 - count) << 3
                    symbol = low[ahead[at + count - 3]]
                    at += count - 3 + low_lengths[symbol]
                    footer += symbol
                else:
                    footer = ahead[at] >> (16 - count)
                    at += count
                offset, second, third = _BASE_OFFSETS[slot] + footer, offset, second
            elif slot == 1:
                offset, second = second, offset
            elif slot == 2:
                offset, third = third, offset

            if not 0 < offset <= written:
                raise _DamageError
            start = written - offset
            if length <= offset:
                output += output[start : start + length]
            else:  # the match overlaps itself, and so repeats
                output += (output[start:] * (length // offset + 1))[:length]
            written += length
        if written > end:
            raise _DamageError
        bits.at, self._repeated_offsets = at, [offset, second, third]


def _read_lengths(bits: _Bits, before: list[int]) -> list[int]:
    """Code lengths, which a pretree codes as runs and as differences from those of the block before."""
    pretree = _Tree([bits.read(4) for _ in range(20)])
    lengths: list[int] = []
    while len(lengths) < len(before):
        symbol = bits.symbol(pretree)
        if symbol == 17:
            lengths += [0] * (4 + bits.read(4))
        elif symbol == 18:
            lengths += [0] * (20 + bits.read(5))
        elif symbol == 19:
            run = 4 + bits.read(1)
            lengths += [(before[len(lengths)] - bits.symbol(pretree)) % 17] * run
        else:
            lengths.append((before[len(lengths)] - symbol) % 17)
    return lengths[: len(before)]


def _undo_call_translation(output: bytearray, translation_size: int) -> None:
    """E8 call translation: the packer made what looked like the targets of x86 calls absolute, in the first GiB."""
    for start in range(0, min(len(output), 1 << 30), _FULL_FRAME):
        at, end = start, max(min(start + _FULL_FRAME, len(output)) - 10, 0)
        while (at := output.find(0xE8, at, end)) >= 0:
            target = int.from_bytes(output[at + 1 : at + 5], "little", signed=True)
            if -at <= target < translation_size:
                relative = target - at if target >= 0 else target + translation_size
                output[at + 1 : at + 5] = (relative & 0xFFFFFFFF).to_bytes(4, "little")
            at += 5
