"""What a bone's name hints at. Names lie, so a hint only tips the balance between shapes that both fit."""

import re
from functools import lru_cache

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ROLES = {
    "hips": "hip|腰|下半身",
    "pelvis": "pelvi",
    "neck": "neck|首$",
    "head": "head|頭",
    "eye": "eye$|目$",
    "jaw": "jaw",
    "clavicle": "clav|collar|肩",
    "arm": "arm(?!ature)|shldr|bicep|humer|elbow|腕|ひじ",
    "hand": "hand$|wrist|手首",
    "leg": "leg|thigh|femur|shin|calf|knee|足$|ひざ",
    "foot": "foot|ankle|足首",
    "toe": "toe|ball|つま先",
    "thumb": "thumb|thm|親指",
    "twist": "twist|roll|捩",
    "helper": r"ctrl|control|(slot|socket)\b|\b(ik|fk|mch|pole|target|dummy|helper|hook|end|nub|site|leaf|tip)\b",
    "other": "hair|skirt|tail|wing|cape|cloak|cloth|coat|breast|weapon|sword|shield|prop|髪|スカート",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_SIDES = {"l": "left", "left": "left", "lf": "left", "r": "right", "right": "right", "rt": "right"}
_OPPOSITES = {a: b for pair in (("left", "right"), ("l", "r"), ("lf", "rt")) for a, b in (pair, pair[::-1])}


@lru_cache(4096)
def hints(name: str) -> frozenset[str]:
    """Keys of `_ROLES`, and "left" or "right"."""
    name = re.split("[:|]", name)[-1]
    words = [word.lower() for word in _WORDS.findall(name)]
    text = " ".join(word for word in words if word not in _SIDES) or name
    found = {role for role, pattern in _PATTERNS.items() if pattern.search(text)}
    found |= {_SIDES[word] for word in words if word in _SIDES}
    return frozenset(found | {side for sign, side in (("左", "left"), ("右", "right")) if sign in name})


def other_side(name: str) -> str:
    """With each word for left or right exchanged, in the same case: `blink_L` gives `blink_R`, and `bright` stays."""

    def exchanged(match: re.Match[str]) -> str:
        word = match[0]
        if (other := _OPPOSITES.get(word.lower())) is None:
            return word
        return other.upper() if word.isupper() else other.title() if word.istitle() else other

    return _WORDS.sub(exchanged, name).translate(str.maketrans("左右", "右左"))
