"""Numbers, flags and missing values, as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Collection

_NUMBER = re.compile(r"[-+−(]?[$€£]?[\d.,'’ \u00a0\u202f]{0,40}\d[.,]?([eE][-+]?\d+)? ?[%)€$-]?")
_MISSING = re.compile(r"(?i)#?n/?a|nan|null|none|unknown|missing|[-–—?.]*")
_YES = re.compile(r"(?i)[1１]([.,]0+)?(e[-+]?0+)?|true|t|yes|y|x|[✓✔]\ufe0f?|wahr|ja|vrai|oui|verdadero|sí|si|sim|да")
_NO = re.compile(r"(?i)[0０]([.,]0+)?(e[-+]?0+)?|false|f|no|n|[✗✘]|falsch|nein|nee|faux|non|falso|não|нет")
_FORMS = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"),
}
"""By decimal mark. The other mark may stand between thousands."""
_SIGNS = str.maketrans("−(", "--", "$€£%)'’ \u00a0\u202f")


def number_in(text: str, decimal: str) -> float | None:
    """The number in `1,234.5`, `12 %` or `(3)`, which accountants write for −3."""
    text = (text if text.isascii() else unicodedata.normalize("NFKC", text)).translate(_SIGNS)
    text = f"-{text[:-1]}" if text.endswith("-") else text
    if not (_FORMS[decimal].fullmatch(text) and is_number(text)):
        return None
    number = float(text.replace(",", "") if decimal == "." else text.replace(".", "").replace(",", "."))
    return number if math.isfinite(number) else None


def decimal_mark(cells: Collection[str]) -> str | None:
    """The mark that reads more of these numbers. None if both read the same ones, but differently, as with `1,234`."""
    marked = [text for text in cells if "," in text or "." in text]
    if not any("," in text for text in marked):
        return "," if any(text.count(".") > 1 and number_in(text, ",") for text in marked) else "."
    point, comma = ({text for text in marked[:5000] if number_in(text, mark) is not None} for mark in ".,")
    if point == comma and any("," in text for text in point):
        return None
    return "," if len(comma) >= len(point) else "."


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def is_flag(text: str) -> bool:
    return bool(_YES.fullmatch(text) or _NO.fullmatch(text))


def is_yes(text: str) -> bool:
    """Any mark but a no, a gap or a negative number, by which a lexicon may record a word's removal."""
    return not (_NO.fullmatch(text) or is_missing(text) or text.startswith("-"))
