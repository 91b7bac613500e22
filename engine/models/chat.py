"""A text inside a model's chat template."""

import re

from ..base.errors import InputError
from ..base.memory import remembered
from .model import Model

_TURN = re.compile(r"(?:\A|\n)(System|User|Assistant): ")
_SLOT = "\ue000"
"""A private-use character, which stands in the template for the turn that is read."""


def in_chat(model: Model, text: str, start: int, end: int) -> tuple[str, int, int]:
    """The text as the user's message, and where its span then lies.

    A text whose turns start with "System: ", "User: " or "Assistant: " is a conversation. Its span is cut to the turn
    in which it ends. A last turn of the assistant's is left open, as a reply is while it is written.
    """
    marks = list(_TURN.finditer(text)) if _TURN.match(text) else []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    turns = [(mark[1].lower(), mark.end(), last) for mark, last in zip(marks, ends)] or [("user", 0, len(text))]
    _, first, last = next((turn for turn in reversed(turns) if turn[1] < end), turns[0])
    messages = tuple(
        (role, _SLOT if begin == first else text[begin:stop].replace(_SLOT, "")) for role, begin, stop in turns
    )
    before, slot, after = _rendered(model, messages).partition(_SLOT)
    if not slot:
        raise InputError(
            f"The chat template of {model.name} leaves out the turn to be read. Read the texts as they are."
        )
    shift = len(before) - first
    return before + text[first:last] + after, max(start, first) + shift, min(end, last) + shift


@remembered
def _rendered(model: Model, turns: tuple[tuple[str, str], ...]) -> str:
    if model.chat is None:
        raise InputError(f"{model.name} has no chat template. Choose a chat model, or read the texts as they are.")
    messages = [{"role": role, "content": content} for role, content in turns]
    reply = messages.pop()["content"] if turns[-1][0] == "assistant" and len(turns) > 1 else ""
    return model.chat(messages) + reply
