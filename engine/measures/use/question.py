"""What is asked of the model: two concepts' examples, the prompt that they go into, and the answers to compare."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import InputError
from ...base.settings import CHAT
from ...concepts.hierarchy import Hierarchy
from ...concepts.project import Project
from ...concepts.words import Word, merge_variants
from ..kinship import group_names, siblings_of
from .outcome import LEAST_HELD, MOST_HELD, USUAL_HELD

SLOT = "{word}"
WORD_PROMPT = "Here is a list: {word},"
TEXT_PROMPT = "{word}\nThis is about"
NAME_PROMPT = "The {word} is a kind of"


class Item(NamedTuple):
    """A word, a phrase or a text."""

    label: str
    text: str
    span: tuple[int, int] | None
    """What is swapped of a text. None for a word or phrase."""
    group: str
    """Items of one group are never split, and never score each other."""


class Side(NamedTuple):
    name: str
    items: tuple[Item, ...]


class Prompt(NamedTuple):
    text: str
    chat: bool = False
    """It is the user's message in the model's chat template."""
    pooling: str = "last"
    """What is swapped: the example's "last" token, all that enter its "mean", or the "end" of the chat template."""

    def filled(self, item: Item) -> str:
        return self.text.replace(SLOT, item.text)

    @property
    def template(self) -> str:
        return CHAT if self.chat else self.text

    def entry(self, item: Item) -> str | tuple[str, int, int]:
        """The item as it goes into `template`."""
        if self.chat:
            start, end = (self.text.index(SLOT) + edge for edge in item.span or (0, len(item.text)))
            return self.filled(item), start, end
        return item.text if item.span is None else (item.text, *item.span)


class Question(NamedTuple):
    sides: tuple[Side, Side]
    prompt: Prompt
    answers: tuple[str, ...] = ()
    """One for each side. Without them, each side's other held-out examples stand for it."""
    family: tuple[str, Side] | None = None
    """The name of the two concepts' parent, and its siblings together."""
    shared: tuple[str, ...] = ()
    """Entries of both concepts, which are left out."""
    most_held: int = USUAL_HELD
    seed: int = 0


def ask(
    project: Project, ids: Sequence[str], prompt: str = "", answers: Sequence[str] = (), by_name: bool = False,
    held_out: int = USUAL_HELD,
) -> Question:  # fmt: skip
    """The question about two concepts of a project. `by_name` takes their names for the answers."""
    hierarchy, texts = project.hierarchy, project.reads_texts
    names = _two_names(hierarchy, ids)
    if by_name and answers:
        raise InputError("Compare either the concepts' names or your own answers, and not both.")
    if not LEAST_HELD <= held_out <= MOST_HELD:
        raise InputError(f"Hold out {LEAST_HELD} to {MOST_HELD} examples of each concept.")
    if any(re.search("[\ud800-\udfff]", text) for text in (prompt, *answers)):
        raise InputError("The prompt or an answer holds bytes that are not UTF-8. Type it again.")
    answers = names if by_name else tuple(answers)
    if answers and (len(answers) != 2 or not all(answer.strip() for answer in answers)):
        raise InputError(f"Give two answers: one that fits {names[0]}, and then one that fits {names[1]}.")

    first, second = (_labels(hierarchy, [id]) for id in ids)
    parent = hierarchy.common_ancestor(ids)
    uncles = siblings_of(hierarchy, parent) if parent else []
    others = _labels(hierarchy, uncles) - _labels(hierarchy, [parent]) if parent else set()
    items = _items(hierarchy, sorted((first ^ second) | others), texts)

    def side(name: str, labels: set[str]) -> Side:
        return Side(name, tuple(items[label] for label in sorted(labels)))

    family = None
    if parent and uncles:
        rivals = hierarchy[uncles[0]].name if len(uncles) == 1 else "its siblings"
        family = hierarchy[parent].name, side(rivals, others)
    sides = side(names[0], first - second), side(names[1], second - first)
    marked = any(hierarchy.example(label).focus for label in first ^ second)
    asked = _prompt(project, prompt, by_name, marked)
    return Question(sides, asked, answers, family, tuple(sorted(first & second)), held_out, project.settings.seed)


def without_mentioned(question: Question, prompts: Sequence[str]) -> Question:
    """Without the examples that a source's prompts hold, which that source has seen."""
    joined = "\n".join(prompts).casefold()
    items = [item for side in question.sides for item in side.items if item.text.casefold() in joined]
    seen = {item.group for item in items if re.search(rf"(?<!\w){re.escape(item.text.casefold())}(e?s)?(?!\w)", joined)}
    first, second = (
        side._replace(items=tuple(item for item in side.items if item.group not in seen)) for side in question.sides
    )
    left_out = (item.label for side in question.sides for item in side.items if item.group in seen)
    return question._replace(sides=(first, second), shared=(*question.shared, *left_out))


def _two_names(hierarchy: Hierarchy, ids: Sequence[str]) -> tuple[str, ...]:
    if len(ids) != 2 or ids[0] == ids[1]:
        raise InputError("A swap needs two different concepts, such as mammal and bird.")
    for inner, outer in (ids, ids[::-1]):
        if outer in hierarchy.lineage(inner):
            raise InputError(
                f"{hierarchy[inner].name} is part of {hierarchy[outer].name}, so one cannot be swapped for the "
                "other. Choose two concepts side by side."
            )
    return tuple(hierarchy[id].name for id in ids)


def usual_prompt(project: Project, by_name: bool) -> str:
    if project.reads_texts:
        return SLOT if project.settings.chat else TEXT_PROMPT
    return NAME_PROMPT if by_name else WORD_PROMPT


def _prompt(project: Project, typed: str, by_name: bool, marked: bool) -> Prompt:
    usual = usual_prompt(project, by_name)
    # A space belongs to the token after it, so a prompt that ends in one asks for something else.
    text = typed.rstrip(" ") if typed.strip() else usual
    if text.count(SLOT) != 1:
        raise InputError(f"The prompt must hold {SLOT} exactly once, as in “{NAME_PROMPT}”.")
    chat = project.settings.chat and (project.reads_texts or text != usual)
    return Prompt(text, chat, "end" if project.space.pooling == "end" and not marked else project.settings.pooling)


def _labels(hierarchy: Hierarchy, ids: Sequence[str]) -> set[str]:
    return {label for id in hierarchy.subtree(*ids) for label in hierarchy[id].words}


def _items(hierarchy: Hierarchy, labels: Sequence[str], texts: bool) -> dict[str, Item]:
    """By label. One group holds what the user grouped, the forms of one word, and the spans of one text."""
    examples = {label: hierarchy.example(label) for label in labels}
    alike = {} if texts else merge_variants(Word(label, ()) for label in labels).position
    links = [(("alike", alike.get(label, example.text)), label) for label, example in examples.items()]
    links += [(("group", example.group), label) for label, example in examples.items() if example.group]
    groups = group_names(links)
    return {
        label: Item(label, example.text, example.focus or ((0, len(example.text)) if texts else None), groups[label])
        for label, example in examples.items()
    }
