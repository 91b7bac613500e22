"""What a concept lists: a word or a text, and optionally the span to read, a group and named numbers."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..base import limits
from ..base.errors import InputError

TEXT_LENGTH = 100_000
"""Characters. A text that is too long for the model is kept in the project, and listed as unread."""
_SAMPLED = 500
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u200b\u00ad]")
_SENTENCE_END = re.compile(r"""[.!?…:]["'”’)]*$""")
_UNSPACED_SENTENCE = re.compile("[。！？]|[\u0e00-\u0fff]{30}|[\u3040-\u30ff\u3400-\u9fff]{12}")


class Example(NamedTuple):
    text: str
    focus: tuple[int, int] | None = None
    """The span to read, as `text[start:end]`."""
    group: str | None = None
    """Examples of one group, in any concepts, are held out together."""
    values: tuple[tuple[str, float], ...] = ()
    """Named numbers, sorted by name."""

    @property
    def label(self) -> str:
        """What it is known by in `Concept.words`: its text, with any span marked, so one text can serve twice."""
        if self.focus is None:
            return self.text
        start, end = self.focus
        return f"{self.text[:start]}⟦{self.text[start:end]}⟧{self.text[end:]}"

    @property
    def is_plain(self) -> bool:
        return self.focus is None and self.group is None and not self.values


def _visible(text: str) -> str:
    return _INVISIBLE.sub(lambda found: " " if found[0].isspace() else "", text)


def clean_text(text: str) -> str:
    """One line in NFC, without the invisible characters that spreadsheets and web pages leave behind."""
    if not text.isprintable():
        text = _visible(text)
    limits.check_limit(len(text), limits.WORD_LENGTH, "characters in a word or name")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def is_sentence(text: str) -> bool:
    """Whether it reads as running text, and not as a word, a phrase or a name."""
    if len(text) > 80 or text.startswith(("System: ", "User: ", "Assistant: ")):
        return True
    if not text.isascii() and _UNSPACED_SENTENCE.search(text):
        return True
    if len(words := text.split()) < 2:
        return False
    running = sum(word[0].isalpha() and not word[0].isupper() for word in words[1:])
    if _SENTENCE_END.search(words[-1]):
        return running > 0 or len(words) > 3
    return running >= (3 if words[0][0].isupper() else 4)


def mostly_sentences(texts: Sequence[str]) -> bool:
    sample = texts[:: 1 + len(texts) // _SAMPLED]
    return sum(map(is_sentence, sample)) > len(sample) / 2


def _tidied(text: str) -> str:
    limits.check_limit(len(text), TEXT_LENGTH, "characters in a text")
    return unicodedata.normalize("NFC", _visible(re.sub("\r\n?", "\n", text)))


def clean_entry(text: str) -> str:
    """A word as one line. A sentence keeps its inner spaces and line breaks, which a model reads."""
    if len(text) <= 80 and " " not in text and text.isprintable():
        return unicodedata.normalize("NFC", text)
    text = _tidied(text).strip()
    return text if is_sentence(text) else " ".join(text.split())


def clean_example(example: Example) -> Example:
    """Checked, and with its span moved to wherever cleaning leaves those characters."""
    text, focus = example.text, example.focus
    if focus is None:
        text = clean_entry(text)
    else:
        start, end = focus
        if not 0 <= start < end <= len(text) or not (span := _tidied(text[start:end])).strip():
            raise InputError(
                f"The span [{start}, {end}] marks nothing in “{text[:60]}”, which has {len(text):,} characters."
            )
        before = (_tidied(text[:start]) + span[: len(span) - len(span.lstrip())]).lstrip()
        text = (_tidied(text[:start]) + span + _tidied(text[end:])).strip()
        focus = len(before), len(before) + len(span.strip())
    values = {clean_text(name): float(value) for name, value in dict(example.values).items()}
    if "" in values or not all(map(math.isfinite, values.values())):
        raise InputError(f"Each value of “{text[:60]}” needs a name and a finite number.")
    group = None if example.group is None else clean_text(str(example.group)) or None
    return Example(text, focus, group, tuple(sorted(values.items())))


def listed(entries: Iterable[str | Example]) -> tuple[tuple[str, ...], tuple[Example, ...]]:
    """A concept's `words` and `details`, from clean entries. A repeat only adds a group or values that were missing."""
    found: dict[str, Example | None] = {}
    for entry in entries:
        if isinstance(entry, str) or entry.is_plain:
            found.setdefault(entry if isinstance(entry, str) else entry.text, None)
        elif (first := found.get(entry.label)) is None:
            found[entry.label] = entry
        else:
            values = tuple(sorted((dict(entry.values) | dict(first.values)).items()))
            found[entry.label] = first._replace(group=first.group or entry.group, values=values)
    found.pop("", None)
    return tuple(found), tuple(filter(None, found.values()))


def cleaned(entries: Iterable[str | Example]) -> list[str | Example]:
    return [clean_entry(entry) if isinstance(entry, str) else clean_example(entry) for entry in entries]
