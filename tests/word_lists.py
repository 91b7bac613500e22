"""Writing a word list, importing it, and seeing what it became."""

from conceptlens.engine import Choices
from conceptlens.engine.concepts.sources import load


def table(rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows) + "\n"


def read(folder, name, content, **choices):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(folder / name, Choices(**choices))


def lists(imported):
    """Each concept's words, by its path below the root."""
    hierarchy = imported.project.hierarchy
    return {
        "/".join(hierarchy[id].name for id in hierarchy.lineage(c.id)[-2::-1]): list(c.words)
        for c in hierarchy
        if c.words
    }
