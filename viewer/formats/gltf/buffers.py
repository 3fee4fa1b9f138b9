"""The bytes behind a document: the GLB's binary chunk, data URIs and files."""

import binascii
import re
from urllib.parse import unquote, unquote_to_bytes

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions, meshopt
from viewer.formats.gltf.document import Document
from viewer.model import limits
from viewer.resources.resolver import Resolver

_URL_SAFE = bytes.maketrans(b"-_", b"+/")


class Buffers:
    """Reads each buffer once, when a view of it is first wanted."""

    def __init__(self, document: Document, resolver: Resolver) -> None:
        self._document = document
        self._resolver = resolver
        self._buffers: dict[int, memoryview] = {}
        self._unpacked_bytes = 0

    def view(self, view: Fields) -> memoryview:
        """The bytes of a buffer view, not copied unless they are compressed."""
        for name in extensions.MESHOPT:
            if packing := view.extension(name):
                data = self._slice(packing)
                self.reserve(meshopt.unpacked_size(packing), packing)
                return meshopt.unpack(packing, data)
        return self._slice(view)

    def reserve(self, size: int, owner: Fields) -> None:
        """Count memory that the file's own size does not vouch for."""
        limits.check("unpacked_bytes", self._unpacked_bytes + size, owner.where)
        self._unpacked_bytes += size

    def _slice(self, view: Fields) -> memoryview:
        index = self._document.index(view, "buffer", "buffers")
        if index not in self._buffers:
            self._buffers[index] = self._read(index)
        data = self._buffers[index]
        start = view.integer("byteOffset", 0)
        end = start + view.integer("byteLength")
        if end > len(data):
            raise view.error(f"ends at byte {end:,}, but {self._name(index)} is cut off at {len(data):,}")
        return data[start:end]

    def _read(self, index: int) -> memoryview:
        buffer = self._document.table("buffers")[index]
        if "uri" not in buffer:
            if index > 0 or self._document.binary is None:
                raise buffer.error("has no uri, and the file has no whole binary chunk for it")
            return self._document.binary
        uri = buffer.text("uri")
        if is_data_uri(uri):
            return memoryview(decode_data_uri(buffer))
        return memoryview(self._resolver.read(file_name(uri), buffer.where, literal=uri))

    def _name(self, index: int) -> str:
        buffer = self._document.table("buffers")[index]
        uri = buffer.text("uri", "")
        return repr(file_name(uri)) if uri and not is_data_uri(uri) else buffer.where


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def decode_data_uri(owner: Fields) -> bytes:
    """The content of `owner`'s uri."""
    header, _, text = owner.text("uri").partition(",")
    payload = unquote_to_bytes(text)
    if not header.lower().endswith(";base64"):
        return payload
    try:
        return binascii.a2b_base64(payload.translate(_URL_SAFE) + b"==")  # padding is often left off
    except binascii.Error as error:
        raise owner.error("the base64 data is damaged", "uri") from error


def file_name(uri: str) -> str:
    """The path that a URI spells."""
    return unquote(re.sub(r"(?i)^file://(/(?=[a-z]:)|(?=/))", "", uri))
