"""The choices that the Directions and Steering views share."""

from collections.abc import Collection
from pathlib import Path

from ..base.registry import SOURCES
from ..measures.directions.bench import find_direction
from ..measures.directions.direction import Direction
from ..measures.directions.inputs import Inputs, read_pairs
from .context import Context, nearest_family

_ROLES = {"add": "Added to a state (a decoder, a steering vector)", "read": "Read a state (a probe, an encoder)"}


def chosen_concept(context: Context) -> str:
    """The selection or, for the root of everything, its first child."""
    study, selection = context.study, context.selection
    usual = (
        selection
        if study.hierarchy[selection].parents
        else next(iter(nearest_family(study, selection, 1)[1]), selection)
    )
    return context.concept("toward", "Concept", next(iter(context.chosen), usual))


def chosen_inputs(context: Context, concept: str, sources: Collection[str]) -> Inputs:
    """Offers only the options that these sources need."""
    study, given = context.study, {}
    if "contrast" in sources and (others := [id for id in context.usable if id != concept]):
        usual = [*context.chosen[1:], *study.with_vectors(study.siblings(concept)), *others]
        given["rival"] = context.concept("away", "Contrast with", usual[0], others)
    if "pairs" in sources and (path := context.text("pairs", "Word pairs", help="One pair a line.", kind="file")):
        sections = read_pairs(Path(path).expanduser())
        given |= {"pairs": path, "section": context.choice("section", "Section", dict(zip(sections, sections)))}
    if "prompts" in sources:
        for side, title in (("toward", "Prompts toward"), ("away", "and away")):
            text = context.text(f"{side}-prompts", title, help="Separate prompts with |")
            given[f"{side}_prompts"] = tuple(part.strip() for part in text.split("|") if part.strip())  # type: ignore[assignment]
    if "file" in sources and (path := context.text("vectors", "Vectors", help=".npy or safetensors", kind="file")):
        given |= {"vectors": path, "role": context.choice("role", "which are", _ROLES)}
    return Inputs(**given)  # type: ignore[arg-type]


def chosen_source(context: Context) -> tuple[str, str, Inputs]:
    concept = chosen_concept(context)
    usual = "contrast" if len(context.usable) > 1 else "lda"
    source = context.choice("source", "Direction", {key: entry.title for key, entry in SOURCES.items()}, usual)
    return concept, source, chosen_inputs(context, concept, [source])


def chosen_direction(context: Context) -> Direction:
    """Fitted on all the words, for export."""
    return find_direction(context.study, *chosen_source(context))
