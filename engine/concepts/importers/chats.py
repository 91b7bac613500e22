"""Chat messages, to one text for each conversation."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .draft import Choices, Imported
from .grid import cell, folded
from .records import Pairs, as_written, keyed

_SPEAKERS = {
    "system": "System", "developer": "System", "user": "User", "human": "User", "prompter": "User",
    "assistant": "Assistant", "gpt": "Assistant", "model": "Assistant", "bot": "Assistant",
}  # fmt: skip
_COLUMNS = (("role", "from"), ("content", "value", "text", "message"))
_CONVERSATION_ID = re.compile(r"(conv(ersation)?|chat|dialog(ue)?|thread|session)( ?id)?")
_DEEPEST = 5


class Chats:
    """Replaces lists of messages with their text, and remembers whether there were any."""

    def __init__(self) -> None:
        self.found = False
        self._unread: dict[str, None] = {}

    def flattened(self, value: Any, depth: int = 0) -> Any:
        if not isinstance(value, list) or depth > _DEEPEST:
            return value
        if isinstance(value, Pairs):
            if not any(item and isinstance(item, list) and isinstance(item[0], list) for _, item in value):
                return value
            return Pairs((key, self.flattened(item, depth + 1)) for key, item in value)
        if not any(isinstance(item, list) for item in value):
            return value
        # At the top, each message is a row of a table.
        return (depth and self._text(value)) or [self.flattened(item, depth + 1) for item in value]

    def in_cell(self, text: str) -> str:
        """A table holds them as JSON, or as Python prints them."""
        if text.lstrip().startswith("[") and ("role" in text or "from" in text):
            for parse in (json.loads, ast.literal_eval):
                with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    return self._text(as_written(parse(text.strip()))) or text
        return text

    def joined(self, rows: list[list[str]]) -> list[list[str]]:
        """A table with a message in each row, with a conversation in each. Without ids, each question starts one."""
        header = [folded(text) for text in rows[0]] if rows else []
        role, content = (next((header.index(name) for name in names if name in header), None) for names in _COLUMNS)
        body = [row for row in rows[1:] if any(row)]
        if role is None or content is None or not all(cell(row, role).strip().lower() in _SPEAKERS for row in body[:3]):
            return rows
        ids = [at for at, name in enumerate(header) if _CONVERSATION_ID.fullmatch(name)][:1]
        conversations: dict[object, list[list[str]]] = {}
        number, previous = 0, None
        for row in body:
            speaker = _SPEAKERS.get(cell(row, role).strip().lower())
            number += speaker == "System" or (speaker == "User" and previous != "System")
            conversations.setdefault(cell(row, ids[0]) if ids else number, []).append(row)
            previous = speaker
        others = [at for at in range(len(header)) if at not in (role, content, *ids) and header[at] != "turn"]
        joined = [["conversation", *(rows[0][at] for at in others)]]
        for turns in conversations.values():
            text = self._text(
                Pairs([("role", cell(row, role).strip()), ("content", cell(row, content))]) for row in turns
            )
            joined.append([text or "", *(next(filter(None, (cell(row, at) for row in turns)), "") for at in others)])
        return joined

    def _text(self, messages: Any) -> str | None:
        """One message from the user is just its text. Otherwise each turn starts with its speaker."""
        turns = []
        for message in messages:
            if not isinstance(message, Pairs):
                return None
            fields = {key: value for key, value in message if isinstance(key, str)}
            role = str(fields.get("role", fields.get("from"))).lower()
            if role == "none" or fields.keys().isdisjoint(("content", "value")) or "label" in fields:  # then a row
                return None
            turns.append((role, fields.get("content", fields.get("value"))))
        if not any(role in _SPEAKERS for role, _ in turns):
            return None
        self.found = True
        self._unread |= {role: None for role, _ in turns if role not in _SPEAKERS}
        said = [(_SPEAKERS[role], self._content(content)) for role, content in turns if role in _SPEAKERS]
        if len(said) == 1 and said[0][0] == "User":
            return said[0][1]
        return "\n".join(f"{speaker}: {content}" for speaker, content in said)

    def _content(self, content: Any) -> str:
        """A message may come in parts, of which only text can be read."""
        if not isinstance(content, list):
            return str(content or "")
        parts = [dict(keyed(part)) if isinstance(part, Pairs) else {"text": part} for part in content]
        self._unread |= {str(part.get("type")): None for part in parts if "text" not in part}
        return "\n".join(str(part["text"]) for part in parts if "text" in part)

    def choices(self, given: Choices) -> Choices:
        """A message is a text, however short."""
        return replace(given, examples="texts") if self.found and given.examples != "words" else given

    def told(self, imported: Imported) -> Imported:
        if not self.found:
            return imported
        imported = imported.with_settings(chat=True, examples="texts")
        imported = imported.noting("The entries are chat messages, so they are read in the model's chat template.")
        return imported.leaving_out(
            "as messages or parts that are no text of the user, assistant or system", self._unread
        )
