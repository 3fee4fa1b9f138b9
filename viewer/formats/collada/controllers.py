"""Skins and morphs, and the geometry at the end of a chain of them."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.collada.document import Document, child, counts, damaged, floats, integers, name, whole, words
from viewer.maths import Floats, Ints
from viewer.model import ModelError, Report, limits

_NAME_WORDS = 12  # the most in one name
_LIST_WORDS = 20_000  # the most in a list whose names hold spaces


@dataclass(frozen=True, eq=False)
class Binding:
    name: str
    joint_names: list[str]
    inverse_binds: Floats  # with the bind shape; a last, extra one is for vertices that follow no joint
    joints: Ints  # (positions, lanes)
    weights: Floats


@dataclass(frozen=True, eq=False)
class Morph:
    targets: list[Element]  # geometries
    weights: Floats
    weight_source: Element  # what animations address
    relative: bool  # whether the targets hold offsets


@dataclass(frozen=True, eq=False)
class Shape:
    geometry: Element
    binding: Binding | None
    morph: Morph | None


def read_shape(document: Document, element: Element, report: Report) -> Shape:
    """From a geometry or a controller. A damaged skin or morph is reported, and the geometry stays."""
    binding, morph, seen = None, None, set()
    while element.tag == "controller":
        if element in seen:
            raise damaged(element, "it is its own source")
        seen.add(element)
        skin = element.find("skin")
        body = child(element, "morph") if skin is None else skin
        try:
            if (morph if skin is None else binding) is not None:
                raise ModelError(f"only the outermost <{body.tag}> of a mesh is applied")
            if skin is None:
                morph = _morph(document, body)
            else:
                binding = _binding(document, skin, name(element))
        except ModelError as error:
            report.add("morph-dropped" if skin is None else "skin-dropped", name(element), str(error))
        element = document.follow(body, "source", "geometry", "controller")
    return Shape(element, binding, morph)


def _morph(document: Document, morph: Element) -> Morph:
    inputs = child(morph, "targets")
    source = document.source(inputs, "MORPH_WEIGHT")
    weights = document.rows(source).ravel()
    names = _names(document, document.source(inputs, "MORPH_TARGET"), len(weights), "geometry")
    found = [document.find(target, "geometry") for target in names]
    targets = [target for target in found if target is not None]
    if not len(found) == len(targets) == len(weights):
        raise damaged(morph, f"it has {len(weights)} weights, and {len(targets)} targets that exist")
    return Morph(targets, weights, source, morph.get("method") == "RELATIVE")


def _binding(document: Document, skin: Element, label: str) -> Binding:
    inputs = child(skin, "joints")
    values = document.rows(document.source(inputs, "INV_BIND_MATRIX"))
    names = _names(document, document.source(inputs, "JOINT"), values.size // 16, "node")
    if values.size != 16 * len(names):
        raise damaged(skin, f"it has {len(names)} joints, but {values.size / 16:g} bind matrices")
    given = skin.find("bind_shape_matrix")
    bind_shape = np.eye(4) if given is None else floats(given, 16).reshape(4, 4)
    matrices = np.concatenate([values.reshape(-1, 4, 4), np.eye(4)[None]]) @ bind_shape
    joints, weights = _influences(document, child(skin, "vertex_weights"))
    joints[joints == -1] = len(names)
    joints[~(weights > 0).any(axis=1), 0] = len(names)  # the builder reports these, and they stay in the bind shape
    return Binding(label, names, matrices.swapaxes(1, 2), joints, weights)


def _names(document: Document, source: Element, count: int, tag: str) -> list[str]:
    """A source's `count` names of elements. Exporters leave spaces in them, so the elements tell where each ends."""
    given = words(source)
    if not count < len(given) <= _LIST_WORDS:
        return given
    labels = (element.get(attribute, "") for element in document.all(tag) for attribute in ("name", "id", "sid"))
    known = {tuple(label.split()): label for label in labels}
    runs = [
        [tuple(given[start:end]) for end in range(min(start + _NAME_WORDS, len(given)), start, -1)]
        for start in range(len(given))
    ]
    present = [[run for run in here if run in known] for here in runs]
    # A list may also name elements that were not exported. Such a name most likely ends where a known one starts.
    starts = [*map(bool, present), True]
    possible = [
        sure + sorted((run for run in here if run[-1:] not in known), key=lambda r: (not starts[at + len(r)], len(r)))
        for at, (sure, here) in enumerate(zip(present, runs, strict=True))
    ]
    split = _segment(present, count) or _segment(possible, count)
    return [known.get(run, " ".join(run)) for run in split] or given


def _segment(choices: list[list[tuple[str, ...]]], count: int) -> list[tuple[str, ...]]:
    """Word segmentation into exactly `count` runs, or none. `choices` has those that start at each word, best first."""
    fits = [0] * len(choices) + [1]  # bit n is set if the words from here on can make n runs
    for start in reversed(range(len(choices))):
        for run in choices[start]:
            fits[start] |= fits[start + len(run)] << 1
    if not fits[0] >> count & 1:
        return []
    split, start = [], 0
    for left in reversed(range(count)):
        split.append(next(run for run in choices[start] if fits[start + len(run)] >> left & 1))
        start += len(split[-1])
    return split


def _influences(document: Document, element: Element) -> tuple[Ints, Floats]:
    joint_at, weight_at = (
        whole(child(element, f"input[@semantic='{semantic}']"), "offset", 0) for semantic in ("JOINT", "WEIGHT")
    )
    width = 1 + max(whole(given, "offset", 0) for given in element.findall("input"))
    flat = integers(child(element, "v"))
    pairs = flat[: len(flat) // width * width].reshape(-1, width)
    sizes = counts(child(element, "vcount"), len(pairs))
    table = document.rows(document.source(element, "WEIGHT")).ravel()
    picks = pairs[:, weight_at]
    if ((picks < 0) | (picks >= len(table))).any():
        raise damaged(element, "it names weights that do not exist")
    shape = (len(sizes), int(sizes.max(initial=1)))
    limits.check("indices", shape[0] * shape[1])
    used = np.arange(shape[1]) < sizes[:, None]
    joints, weights = np.zeros(shape, np.int64), np.zeros(shape)
    joints[used], weights[used] = pairs[:, joint_at], table[picks]
    return joints, weights
