"""Parsing a model of either encoding."""

from viewer.formats.nwn import ascii as ascii_parser
from viewer.formats.nwn import binary as binary_parser
from viewer.formats.nwn.records import Model
from viewer.resources.locations import Resource


def parse(data: bytes) -> Model:
    """Raises `ModelError`, saying at which byte or line."""
    return binary_parser.parse(data) if data.startswith(bytes(4)) else ascii_parser.parse(data)


def read(resource: Resource) -> Model:
    return parse(resource.read())
