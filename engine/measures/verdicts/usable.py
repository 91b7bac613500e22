"""The words that the tests count: those that have a vector, with their variants merged."""

from ...concepts.words import Merged, Word
from ..study import Study, merged_words
from .table import LEAST_WORDS


def usable(study: Study, id: str) -> Merged:
    return merged_words(study.words[id])


def large_enough(study: Study) -> dict[str, tuple[Word, ...]]:
    """The concepts that can be tested, in tree order, with their merged words."""
    words = {id: usable(study, id).words for id in study.task.checking(study.hierarchy.order)}
    return {id: own for id, own in words.items() if len(own) >= LEAST_WORDS}


def layer_would_help(study: Study, id: str) -> bool:
    """Whether the concept has words that the unembedding lacks, and the model has layers."""
    space = study.space.info
    return space.layer is None and bool(space.layers) and len(study.words[id]) < len(study.entries[id])


def why_too_few(study: Study, id: str) -> str:
    merged = usable(study, id)
    found, count = len(study.words[id]), len(merged.words)
    kind = "text" if study.reads_texts else "word"
    has = f"It has {found} usable {kind}{'' if found == 1 else 's'}"
    if count < found:
        has += f", which count as {count} ({merged.explain()})"
    cure = f"Add {kind}s" + ", or use a layer" * layer_would_help(study, id)
    return f"{has}, and a test needs {LEAST_WORDS}. {cure}."
