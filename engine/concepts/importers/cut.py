"""Part of a large taxonomy: one branch of it, down to a depth."""

from ...base import limits
from ...base.errors import InputError
from ..examples import listed
from ..hierarchy import Hierarchy
from .draft import Imported


def cut(imported: Imported, branch: str | None, depth: int | None) -> Imported:
    """Only `branch`, with `depth` levels of concepts below it. The words of deeper concepts move up to those."""
    if branch is None and depth is None:
        return imported
    if depth is not None and depth < 0:
        raise InputError("The depth counts the levels below the top, so give 0 or more.")
    whole = imported.project.hierarchy
    level = [whole.find(branch)] if branch is not None else list(whole.roots)
    said = [f"the branch “{whole[level[0]].name}”"] * (branch is not None)
    kept = set(level)
    for _ in range(min(limits.DEPTH if depth is None else depth, limits.DEPTH)):
        level = [child for child in dict.fromkeys(c for id in level for c in whole.children(id)) if child not in kept]
        kept.update(level)
    concepts, size = [], 0
    for concept in (concept for concept in whole if concept.id in kept):
        deeper = whole.subtree(*(child for child in whole.children(concept.id) if child not in kept))
        sources = [concept, *(whole[id] for id in deeper)]
        size += len(deeper) + sum(len(source.words) for source in sources)
        limits.check_limit(size, limits.CELLS, "words and concepts to move up")
        words, details = listed(
            entry for source in sources for entry in (source.examples if source.details else source.words)
        )
        parents = tuple(id for id in concept.parents if id in kept)
        concepts.append(concept._replace(parents=parents, words=words, details=details))
    said += [f"a depth of {depth}, with deeper words moved up"] * (depth is not None)
    return imported.with_hierarchy(
        Hierarchy(concepts), f"Cut to {' and '.join(said)}: {len(kept):,} of {len(whole):,} concepts."
    )
