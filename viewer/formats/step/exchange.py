"""The text of a STEP exchange file: what OpenCASCADE would pass over in silence, or get wrong."""

import re

from viewer.formats.contract import DAMAGED, REMEDY
from viewer.model import ModelError
from viewer.resources.text import decode_text

_STRING = r"'(?:[^']++|'')*+'"
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|/\*.*?(?:\*/|\Z)", re.DOTALL)
# OpenCASCADE would open the files that these name, wherever they lie. Each has a short name too.
_OTHER_FILE = re.compile(r"\b(?:DOCUMENT_FILE|DCMFL|PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD)\b", re.I)
_CITATION = re.compile(r"\b(?:APPLIED_DOCUMENT_REFERENCE|APDCRF)\b", re.I)
# The chain from a component's place in an assembly to its product: which reference of each leads on.
_TO_PRODUCT = re.compile(
    r"#(\d+)\s*=\s*(?:PRODUCT_DEFINITION(?:_FORMATION(?:_WITH_SPECIFIED_SOURCE)?)?)\s*\("
    rf"(?:\s*(?:{_STRING}|\$)\s*,){{2}}\s*#(\d+)"
)
_PRODUCT = re.compile(rf"#(\d+)\s*=\s*PRODUCT\s*\(\s*({_STRING})\s*,\s*({_STRING})")
_OCCURRENCE = re.compile(
    rf"(NEXT_ASSEMBLY_USAGE_OCCURRENCE\s*\(\s*){_STRING}\s*,\s*({_STRING})\s*,\s*(?:{_STRING}|\$)(\s*,\s*#\d+\s*,\s*#(\d+))"
)
_NO_NAME = re.compile(r"'\s*(|NONE|NAUO\d*|Next assembly relationship|=>.*)\s*'", re.I)


def prepared(data: bytes) -> bytes:
    """The file in UTF-8, for OpenCASCADE. Raises `ModelError` if it is damaged, or is not whole by itself."""
    text = _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == "'" else " ", decode_text(data))
    _check(_STRING_OR_COMMENT.sub("''", text))
    return _with_component_names(_CITATION.sub("UNREAD_REFERENCE", text)).encode()


def _check(syntax: str) -> None:
    """`syntax` is the text with its strings emptied."""
    if "END-ISO-10303-21" not in syntax:
        raise ModelError(f"it has no END-ISO-10303-21, so {DAMAGED}; {REMEDY}")
    if absent := set(re.findall(r"#0*(\d+)", syntax)) - set(re.findall(r"#0*(\d+)\s*=", syntax)):
        raise ModelError(f"entity #{min(absent)[:20]} is used but not defined, so {DAMAGED}; {REMEDY}")
    if _OTHER_FILE.search(syntax):
        raise ModelError("it keeps components in other files, which are not read; export the assembly as one file")


def _with_component_names(text: str) -> str:
    """Give each unnamed component its product's name. SolidWorks only numbers them: NAUO1, NAUO2 and so on."""
    leads_to = dict(_TO_PRODUCT.findall(text))
    products = {number: key if _NO_NAME.fullmatch(name) else name for number, key, name in _PRODUCT.findall(text)}

    def named(occurrence: re.Match[str]) -> str:
        opening, name, references, definition = occurrence.groups()
        if _NO_NAME.fullmatch(name):
            name = products.get(leads_to.get(leads_to.get(definition, ""), ""), name)
        return f"{opening}{name},{name},''{references}"

    return _OCCURRENCE.sub(named, text)
