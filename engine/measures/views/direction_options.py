"""The options of the views that take a direction from a source: Use, Steering and Directions."""

from collections.abc import Collection
from typing import Literal

from ...base.files import user_path
from ...base.registry import SOURCES
from ..directions.bench import find_direction
from ..directions.direction import Direction
from ..directions.inputs import Inputs, read_pairs
from ..study import Study
from .form import Form
from .options import ViewOptions, option
from .selection import nearest_family

SOURCE_TITLES = {source: entry.title for source, entry in SOURCES.items()}
_ROLES = {"add": "Added to a state (a decoder, a steering vector)", "read": "Read a state (a probe, an encoder)"}
_FIELDS = {"pairs": ("pairs", "section"), "prompts": ("toward_prompts", "away_prompts"), "file": ("vectors", "role")}
_CONTRASTS = {"contrast", "difference"}


class InputOptions(ViewOptions):
    """What some sources need besides the project. Name it first among a class's bases, and its widgets come last."""

    pairs: str = option("Word pairs", "A file with one pair of words a line.", kind="file")
    section: str = option("Section", "The section of that file.", kind="choice")
    toward_prompts: str = option("Prompts toward", "Prompts that hold the concept, with | between them.")
    away_prompts: str = option("and away", "Prompts that lack it, with | between them.")
    vectors: str = option("Vectors", "A .npy or safetensors file, or a sparse autoencoder.", kind="file")
    role: Literal["add", "read"] = option("which are", "What the file's vectors are for.", "add", choices=_ROLES)

    @classmethod
    def offer_inputs(cls, form: Form, sources: Collection[str]) -> None:
        """Only those that these sources need. The others are emptied."""
        for source, names in _FIELDS.items():
            if source not in sources:
                form.hide(*names)
                form.set(**{name: cls.model_fields[name].default for name in names})
        if form.options.pairs:
            form.choose("section", {name: name for name in read_pairs(user_path(form.options.pairs))})
        if not form.options.vectors:
            form.hide("role")

    def inputs(self, rival: str = "") -> Inputs:
        toward, away = (
            tuple(filter(None, map(str.strip, text.split("|")))) for text in (self.toward_prompts, self.away_prompts)
        )
        return Inputs(rival or None, self.pairs, self.section, toward, away, self.vectors, self.role)


class _Choice(ViewOptions):
    toward: str = option("Concept", "The concept whose direction it is.", kind="concept")
    away: str = option("Contrast with", "The concept that a contrast or a difference points away from.", kind="concept")
    source: str = option("Direction", "How the direction is found.", kind="choice")


class DirectionOptions(InputOptions, _Choice):
    """One concept's direction, from one source."""

    @classmethod
    def settle(cls, form: Form) -> None:
        cls.offer_concept(form)
        source = form.choose("source", SOURCE_TITLES, "contrast" if len(form.usable) > 1 else "lda")
        if source in _CONTRASTS:
            cls.offer_rival(form)
        cls.offer_inputs(form, [source])

    @staticmethod
    def offer_concept(form: Form) -> str:
        """By default the selection or, for the root of everything, its first child."""
        study, selection = form.study, form.selection
        children = [] if study.hierarchy[selection].parents else nearest_family(study, selection, 1)[1]
        return form.concept("toward", [*form.chosen, *children, selection][0])

    @staticmethod
    def offer_rival(form: Form) -> None:
        """By default the concept's first sibling."""
        study, concept = form.study, form.options.toward
        if others := [id for id in form.usable if id != concept]:
            form.concept("away", [*form.chosen[1:], *study.with_vectors(study.siblings(concept)), *others][0], others)

    def direction(self, study: Study) -> Direction:
        """Fitted on all the examples, for export."""
        return find_direction(study, self.toward, self.source, self.inputs(self.away))
