"""Numbers, flags and missing values, as people and spreadsheets write them."""

import re

_NUMBER = re.compile(r"[-+−(]?[$€£]?[\d.,'’ \u00a0\u202f]{0,40}\d[.,]?([eE][-+]?\d+)? ?[%)€$-]?")
_MISSING = re.compile(r"(?i)#?n/?a|nan|null|none|unknown|missing|[-–—?.]*")
_YES = re.compile(r"(?i)1([.,]0+)?|true|t|yes|y|x|[✓✔]\ufe0f?|wahr|ja|vrai|oui|verdadero|sí|si|sim|да")
_NO = re.compile(r"(?i)0([.,]0+)?|false|f|no|n|[✗✘]|falsch|nein|nee|faux|non|falso|não|нет")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def is_flag(text: str) -> bool:
    return bool(_YES.fullmatch(text) or _NO.fullmatch(text))


def is_yes(text: str) -> bool:
    """Any mark but a no, a gap or a negative number, by which a lexicon may record a word's removal."""
    return not (_NO.fullmatch(text) or is_missing(text) or text.startswith("-"))
