"""Writes XNB's LZX from random literals and matches, and keeps the bytes that they stand for."""

import struct

FRAME = 32768
VERBATIM, ALIGNED, UNCOMPRESSED = 1, 2, 3
# The first formatted offset of each position slot, from the table in [MS-PATCH].
BASES = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096]
BASES += [6144, 8192, 12288, 16384, 24576, 32768, 49152, 65536]


def codes(lengths):
    """Each used symbol's canonical code, as text."""
    found, code = {}, 0
    for length in range(1, 17):
        for symbol in (symbol for symbol, own in enumerate(lengths) if own == length):
            found[symbol], code = f"{code:0{length}b}", code + 1
        code *= 2
    return found


class LzxWriter:
    def __init__(self, random, translation_size=0):
        self.random = random
        self.body = bytearray()
        self._frames, self._packed, self._framed = b"", b"", 0
        self._bits = f"1{translation_size:032b}" if translation_size else "0"
        self._repeated = [1, 1, 1]
        self._main, self._length = [0] * 512, [0] * 249

    def finish(self):
        if len(self.body) > self._framed:
            self._end_frame()
        return self._frames + bytes(5)

    def uncompressed(self, data, late_padding=False):
        """With `late_padding`, the padding of a block that ends a frame opens the next one."""
        self._put(UNCOMPRESSED << 24 | len(data), 27)
        self._bits += "0"
        self._flush()
        self._repeated = [self.random.randint(1, min(len(self.body) + len(data), 60000)) for _ in range(3)]
        self._packed += struct.pack("<3I", *self._repeated)
        padding = bytes(len(data) % 2)
        while data:
            part, data = data[: self._room], data[self._room :]
            self.body += part
            self._packed += part + (b"" if data or late_padding else padding)
            if not self._room:
                self._end_frame()
        self._packed += padding if late_padding else b""

    def compressed(self, kind, size):
        self._put(kind << 24 | size, 27)
        low = self._lengths(8, range(8), 7) if kind == ALIGNED else []
        for length in low:
            self._put(length, 3)
        literals = self.random.sample(range(256), self.random.choice([3, 40, 256]))
        main, long = self._lengths(512, [*literals, *range(256, 512)], 16), self._lengths(249, range(249), 16)
        self._put_lengths(main[:256], self._main[:256])
        self._put_lengths(main[256:], self._main[256:])
        self._put_lengths(long, self._length)
        self._main, self._length = main, long
        trees, end = (codes(main), codes(long), codes(low)), len(self.body) + size
        while len(self.body) < end:
            room = min(end - len(self.body), self._room, 257)
            if room < 2 or not self.body or self.random.random() < 0.5:
                self.body.append(self.random.choice(literals))
                self._bits += trees[0][self.body[-1]]
            else:
                self._match(self.random.randint(2, min(room, self.random.choice([10, 257]))), *trees)
            if not self._room:
                self._end_frame()

    def _match(self, length, main, long, low):
        repeated, footer = self._repeated, ""
        if self.random.random() < 0.4:
            slot = self.random.randrange(3)
            repeated[0], repeated[slot] = repeated[slot], repeated[0]
        else:
            offset = self.random.randint(1, min(len(self.body), 2 ** self.random.randint(1, 16), 65533))
            repeated[:] = offset, *repeated[:2]
            slot = max(slot for slot, base in enumerate(BASES) if base <= offset + 2)
            footer = f"{BASES[slot + 1] - BASES[slot] + offset + 2 - BASES[slot]:b}"[1:]
            if low and len(footer) >= 3:
                footer = footer[:-3] + low[int(footer[-3:], 2)]
        self._bits += main[256 + slot * 8 + min(length - 2, 7)] + (long[length - 9] if length >= 9 else "") + footer
        for _ in range(length):
            self.body.append(self.body[-repeated[0]])

    def _lengths(self, count, used, longest):
        """The code lengths of a random full tree."""
        depths = [1, 1]
        while len(depths) < len(used):
            leaf = self.random.randrange(len(depths))
            if depths[leaf] < longest:
                depths[leaf : leaf + 1] = [depths[leaf] + 1] * 2
        given = dict(zip(used, depths, strict=True))
        return [given.get(symbol, 0) for symbol in range(count)]

    def _put_lengths(self, lengths, before):
        own = self._lengths(20, range(20), 15)
        for length in own:
            self._put(length, 4)
        pretree, at = codes(own), 0
        while at < len(lengths):
            run = next((run for run, length in enumerate(lengths[at:]) if length != lengths[at]), len(lengths) - at)
            run, change = min(run, 5 if lengths[at] else 51), pretree[(before[at] - lengths[at]) % 17]
            if run < 4:
                run, text = 1, change
            elif lengths[at]:
                text = f"{pretree[19]}{run - 4:b}{change}"
            else:
                text = f"{pretree[17]}{run - 4:04b}" if run < 20 else f"{pretree[18]}{run - 20:05b}"
            self._bits += text
            at += run

    @property
    def _room(self):
        return self._framed + FRAME - len(self.body)

    def _put(self, value, count):
        self._bits += f"{value:0{count}b}"

    def _flush(self):
        words = [int(self._bits[at : at + 16].ljust(16, "0"), 2) for at in range(0, len(self._bits), 16)]
        self._packed, self._bits = self._packed + struct.pack(f"<{len(words)}H", *words), ""

    def _end_frame(self):
        self._flush()
        short = struct.pack(">BH", 0xFF, FRAME - self._room) if self._room else b""
        self._frames += short + struct.pack(">H", len(self._packed)) + self._packed
        self._packed, self._framed = b"", len(self.body)
