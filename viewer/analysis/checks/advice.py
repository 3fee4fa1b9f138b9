from viewer.model.codes import CODES


def advice_for(code: str) -> str:
    return CODES[code].advice


def known_codes() -> list[str]:
    return list(CODES)
