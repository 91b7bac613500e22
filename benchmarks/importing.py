"""Whole `conceptlens import` commands on full-size files of each shape. Name some to run only those."""

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from harness import lemmas, process

ROWS, TERMS = 140_000, 50_000
EMOTIONS = ["anger", "anticipation", "disgust", "fear", "joy", "negative", "positive", "sadness", "surprise", "trust"]


def table(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def files() -> dict[str, Callable[[], str]]:
    chance = random.Random(0)
    stems = [word for word in lemmas() if word.isalpha()]
    words = [f"{stem}{ending}" for ending in ("", "ish", "like", "less") for stem in stems][:ROWS]
    chance.shuffle(words)

    def flag() -> int:
        return int(chance.random() < 0.1)

    def parent(node: int) -> int:
        return (node - 1) // 8

    def path(node: int) -> list[str]:
        return [*path(parent(node)), words[node]] if node else [words[0]]

    def term(node: int) -> str:
        link = f"is_a: X:{parent(node)} ! {words[parent(node)]}\n" if node else ""
        return f'[Term]\nid: X:{node}\nname: {words[node]}\ndef: "{"Said at some length. " * 10}" []\n{link}\n'

    def record(node: int) -> dict[str, object]:
        children = [f"/m/{child}" for child in range(8 * node + 1, min(8 * node + 9, TERMS))]
        return {"id": f"/m/{node}", "name": words[node], "child_ids": children}

    def labelled() -> Iterable[tuple[str, int]]:
        return (
            (f"The {word}, they say, is near the {chance.choice(stems)}.", row % 2) for row, word in enumerate(words)
        )

    return {
        "long.csv": lambda: table([("word", "category"), *((word, chance.choice(EMOTIONS)) for word in words)]),
        "flag-rows.txt": lambda: table(
            ((word, name, flag()) for word in words[: ROWS // 10] for name in EMOTIONS), "\t"
        ),
        "flag-columns.csv": lambda: table(
            [("word", *EMOTIONS), *((word, *(flag() for _ in EMOTIONS)) for word in words)]
        ),
        "several.csv": lambda: table(
            [("word", "category"), *((word, ";".join(chance.sample(EMOTIONS, 2))) for word in words)]
        ),
        "paths.txt": lambda: table(map(path, range(ROWS)), " > "),
        "edges.txt": lambda: table(((words[parent(node)], words[node]) for node in range(1, ROWS)), " "),
        "values.csv": lambda: table(
            [
                ("word", "category", "rating"),
                *((word, chance.choice(EMOTIONS), f"{chance.random():.3f}") for word in words),
            ]
        ),
        "statements.csv": lambda: table(
            [("statement", "label"), *((f'"{text}"', label) for text, label in labelled())]
        ),
        "texts.jsonl": lambda: "\n".join(json.dumps({"text": text, "label": label}) for text, label in labelled()),
        "dictionary.dic": lambda: table(
            ["%", *enumerate(EMOTIONS, 1), "%", *((word + "*" * flag(), chance.randint(1, 10)) for word in words)], "\t"
        ),
        "child-ids.json": lambda: json.dumps(list(map(record, range(TERMS)))),
        "ontology.obo": lambda: "".join(map(term, range(TERMS))),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain = 0.0
        for name, content in files().items():
            if name in (sys.argv[1:] or [name]):
                (file := Path(folder, name)).write_text(content(), "utf-8")
                cost = min(process("-m", "conceptlens.main", "import", file) for _ in range(2))
                plain = plain or cost.seconds
                print(f"{name}: {cost.seconds:.2f} s, {cost.seconds / plain:.1f}x the first", flush=True)


if __name__ == "__main__":
    main()
