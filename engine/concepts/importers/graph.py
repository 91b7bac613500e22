"""The adjacency list that gives the paper's JSON Lines their hierarchy: a parent, then its children."""

from pathlib import Path

from ...base.errors import InputError
from ...base.files import read_text, user_path
from ..examples import Example
from .draft import Choices, Draft, some


def _lines(graph: Path) -> list[list[str]]:
    return [names for line in read_text(graph).splitlines() if (names := line.partition("#")[0].split())]


def find_graph(path: Path, choices: Choices, draft: Draft) -> Path | None:
    """The one that was named, or the one beside the file that is about its categories."""
    if choices.graph:
        return user_path(choices.graph)
    fitting = []
    for graph in sorted(path.parent.glob("*.adjlist")) if path.is_file() else ():
        heads = [names[0] for names in _lines(graph)]
        if sum(head in draft.nodes for head in heads) > len(heads) / 2:
            fitting.append(graph)
    if len(fitting) > 1:
        raise InputError(f"{some([graph.name for graph in fitting])} all fit {path.name}. Choose one with --graph.")
    return fitting[0] if fitting else None


def link_graph(draft: Draft, graph: Path) -> None:
    draft.notes.append(f"The hierarchy comes from {graph.name}.")
    inherited: dict[str, set[str | Example]] = {}
    for parent, *children in _lines(graph):
        above = draft.child(None, parent)
        for child in children:
            draft.link(above, id := draft.child(None, child))
            inherited.setdefault(above, set()).update(draft.nodes[id].words)
    # The paper repeats every descendant's tokens in the parent, where an edit would leave them behind.
    for id, words in inherited.items():
        draft.nodes[id].words = [word for word in draft.nodes[id].words if word not in words]
