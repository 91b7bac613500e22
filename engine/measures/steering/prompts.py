"""The fixed texts that steering is measured on, and how a model is shown any text.

The search sees only `CHOOSING`. What is reported comes from `PROMPTS` and `NEUTRAL`.
"""

from typing import NamedTuple

from ...models.model import Model

CHOOSING = (
    "The committee met on Tuesday to review the plan for the coming year. Several members asked about the new road, "
    "and the chair said that work would begin in the spring.",
    "I opened the door and looked around the room. There was a table by the window, and on it lay a letter that I had "
    "not seen before. It was about my",
)
NEUTRAL = (
    "The museum is open from nine until five on weekdays. Visitors who come by train should take the second exit and "
    "follow the signs, which takes about ten minutes.",
    "We left early the next morning and drove north for most of the day. My brother read the map, and by the time we "
    "arrived the shops had already closed.",
    "To make a copy of a file, select it and choose the first item in the menu. The program then asks for a name, and "
    "saves the result in the same folder.",
)
PROMPTS = (
    "Today I feel", "When I think about it, I see", "The story is about a", "I looked outside and saw the",
    "My favourite thing is", "Here is a word:", "She told me all about the", "What I remember most is the",
    "The picture shows a", "He said that it was", "This article is about", "At the end there was only",
)  # fmt: skip
"""Each ends where a word of almost any concept could come."""
_OPEN_QUESTION = "Tell me something."

Ids = tuple[int, ...]


def usual_prompt(kind: str | None, chat: bool) -> str:
    """One that leaves the model to pick something of this `kind`, so that steering has a choice to tilt."""
    if kind is None:
        return "Tell me a very short story." if chat else "This is a story about"
    return (
        f"Pick one {kind}, and tell me about it."
        if chat
        else f"If I had to pick one {kind} to write about, it would be"
    )


class Reading(NamedTuple):
    """Tokens to run, and the first position whose logits are read."""

    ids: Ids
    start: int


class Frame(NamedTuple):
    """What stands around a text: the chat template, if one is used, and any plain request."""

    chat: bool
    request: str = ""

    def prompt(self, model: Model, text: str) -> Ids:
        """The text as something to continue or, in a chat, to answer."""
        return tuple(model.tokenizer.encode(self._asking(model, text), add_special_tokens=not self.chat).ids)

    def reading(self, model: Model, text: str, after: int = 0) -> Reading:
        """The text as the model's own words, which in a chat are its reply. It is read from the character `after`."""
        opening = self._asking(model, _OPEN_QUESTION if self.chat else "")
        encoding = model.tokenizer.encode(opening + text, add_special_tokens=not self.chat)
        own = [place for place, (_, end) in enumerate(encoding.offsets) if end > len(opening)] or [len(encoding) - 1]
        start = next((place for place in own if encoding.offsets[place][1] > len(opening) + after), own[-1])
        return Reading(tuple(encoding.ids[: own[-1] + 1]), start)

    def _asking(self, model: Model, text: str) -> str:
        if self.chat and model.chat:
            return model.chat([{"role": "user", "content": f"{text} {self.request}".strip()}])
        return f"{self.request}\n\n{text}" if self.request else text
