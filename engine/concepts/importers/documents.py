"""JSON, JSON Lines and YAML, parsed with every scalar kept as text."""

import json
from pathlib import Path
from typing import Any

from ...base import limits
from ...base.errors import InputError
from ...base.files import read_text
from .draft import Choices, Imported
from .nested import read_data
from .records import Pairs


def read_json(path: Path, choices: Choices) -> Imported:
    text = read_text(path).strip()
    decoder = json.JSONDecoder(object_pairs_hook=Pairs, parse_int=str, parse_float=str, parse_constant=str)
    documents, position = [], 0
    try:
        while position < len(text):
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
            while position < len(text) and text[position].isspace():
                position += 1
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name} is not valid JSON. Correct line {error.lineno}, column {error.colno}: {error.msg}."
        ) from error
    except RecursionError:
        limits.check_limit(limits.DEPTH + 1, limits.DEPTH, "levels in a hierarchy")
    return read_data(documents[0] if len(documents) == 1 else documents, path, choices)


def read_yaml(path: Path, choices: Choices) -> Imported:
    """Built from the parser's events, so that every scalar stays text and aliases are counted, not copied."""
    import yaml

    stack: list[list[Any]] = [[]]
    starts: list[tuple[str | None, int]] = []
    anchors: dict[str | None, tuple[Any, int]] = {}
    size = 0
    try:
        for event in yaml.parse(read_text(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            size += 1
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append([])
                starts.append((event.anchor, size))
                limits.check_limit(len(stack) // 3, limits.DEPTH, "levels in a hierarchy")
            elif isinstance(event, yaml.CollectionEndEvent):
                items, (anchor, start) = stack.pop(), starts.pop()
                value = Pairs(zip(items[::2], items[1::2])) if isinstance(event, yaml.MappingEndEvent) else items
                anchors[anchor] = (value, size - start)
                stack[-1].append(value)
            elif isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = (event.value, 1)
                stack[-1].append(event.value)
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise yaml.YAMLError(f"the alias *{event.anchor} comes before the end of what it names")
                stack[-1].append(anchors[event.anchor][0])
                size += anchors[event.anchor][1]
            limits.check_limit(size, 2 * limits.WORDS, "entries, with YAML aliases expanded")
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}.") from error
    return read_data(stack[0][0] if len(stack[0]) == 1 else stack[0], path, choices)
