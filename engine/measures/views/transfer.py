"""Transfer: a concept's direction is fitted on this project, and scores the examples of another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError, NothingToShow
from ...base.memory import remembered
from ...base.seeds import generator
from ...concepts.project import Project
from ...concepts.sources import example_names
from ...concepts.words import Word, merge_variants
from ...geometry.batches import set_sums
from ...geometry.linalg import gram, unit
from ...geometry.statistics import auc_interval, mid_ranks, p_value
from ...spaces.space import token_lists
from ..contrast import LEAST_GROUPS, Contrast
from ..study import Study
from ..verdicts.surface import Surface, bag_scores, side_auc
from ..verdicts.table import DRAWS, LEVEL
from .form import Form
from .options import ViewOptions, option
from .results import ONLY_DRAWN, Named
from .selection import branch, named, read_project

_MOST = 2500
"""Examples a side, for the fit and for the score."""
_MOST_CONCEPTS = 30
_SAME_LABEL = (("true", "1", "yes", "positive"), ("false", "0", "no", "negative"))


def _contrasted(project: Project) -> list[str]:
    """The concepts that have siblings."""
    hierarchy = project.hierarchy
    return [
        id for id in hierarchy.order if any(len(hierarchy.children(p)) > 1 for p in hierarchy[id].parents or [None])
    ]


def counterpart(name: str, other: Project) -> str:
    """The other project's concept of that name, or of another name for the same binary label. It is never guessed."""
    folded = name.casefold()
    for names in [(folded,), *(labels for labels in _SAME_LABEL if folded in labels)]:
        if len(found := [id for id in _contrasted(other) if other.hierarchy[id].name.casefold() in names]) == 1:
            return found[0]
    return ""


class Options(ViewOptions):
    to: str = option("Score", "The other list: a project, a word list or an example's name.", kind="file")
    concept: str = option("Fit", "The concept whose direction, against its siblings, is fitted here.", kind="concept")
    as_: str = option("as", "The concept of the other list that should score high.", kind="choice")

    @classmethod
    def settle(cls, form: Form) -> None:
        study = form.study
        if not (among := _contrasted(study.project)):
            raise NothingToShow("Transfer needs two sibling concepts, such as true and false.")
        other = read_project(form.options.to) if form.options.to else None
        near = [id for id in (*form.chosen, form.selection, *branch(study, form.selection), *among) if id in among]
        matched = (id for id in near if other and counterpart(study.name(id), other))
        name = study.name(form.concept("concept", next(matched, near[0]), among))
        if other is None:
            examples = [each for each in _offered(study.reads_texts) if read_project(each).name != study.project.name]
            raise NothingToShow(
                f"Choose a second list to score{', with the option “to”' * form.strict}.",
                Transfer(offered=tuple(examples)),
            )
        if not (names := {id: other.hierarchy[id].name for id in _contrasted(other)}):
            raise NothingToShow(f"{other.name} needs two sibling concepts, such as true and false.")
        if not form.choose("as_", {"": "Choose…", **names}, counterpart(name, other)):
            listed = ", ".join(list(names.values())[:8])
            raise NothingToShow(
                f"{other.name} has no concept named {name}. With “as”, choose its counterpart: {listed}."
            )


def _offered(texts: bool) -> list[str]:
    shipped = [name for name in example_names() if not name.startswith("wordnet")]
    return [name for name in sorted(shipped, key=len) if texts and read_project(name).reads_texts]


class Scored(NamedTuple):
    """Examples along the fitted direction, on which the two fitted sides' means are at 1 and −1."""

    labels: tuple[str, ...]
    scores: np.ndarray
    own: np.ndarray
    """Which of them belong to the concept, and not to its siblings."""
    auc: float
    low: float
    high: float

    @classmethod
    def of(cls, contrast: Contrast, scores: np.ndarray) -> "Scored":
        auc = side_auc(scores, contrast.first)
        counts = (len(set(contrast.groups[side])) for side in (contrast.first, ~contrast.first))
        return cls(
            tuple(word.text for word in contrast.words), scores, contrast.first, auc, *auc_interval(auc, *counts)
        )


class Transferred(NamedTuple):
    concept: Named
    counterpart: str
    rivals: tuple[str, str]
    """What the concept is set against, here and there."""
    verdict: Literal["transfers", "inverted", "not-shown"]
    effect: float
    """The AUC on the other list."""
    p: float
    """Two-sided: the larger of that with the fitted labels dealt anew, and that with the scored ones."""
    accuracy: float
    """Balanced, at the threshold that lies midway between the fitted sides."""
    chance: tuple[float, float]
    """The middle 95% of the AUC, with the scored labels dealt anew."""
    bag_of_words: float | None
    """The AUC of a bag of words that is fitted and scored on the same texts."""
    shared: int
    """Examples of the other list that were left out, because the fit has them too."""
    here: Scored
    """Held out by group."""
    there: Scored

    @property
    def surface(self) -> bool:
        """Whether it transfers, and a bag of words does so about as well."""
        baselines = {"a bag of words": self.bag_of_words or 0.5}
        return self.verdict == "transfers" and Surface(self.effect, baselines).suffices


@dataclass(frozen=True)
class Transfer:
    source: str = ""
    target: str = ""
    layer: int | None = None
    concepts: tuple[Transferred, ...] = ()
    """The chosen concept, and then the others that both lists name."""
    unread: tuple[str, ...] = ()
    """The other list's examples that have no vector."""
    examples: str = "texts"
    method: str = ""
    offered: tuple[str, ...] = field(default=(), metadata=ONLY_DRAWN)


def measure(study: Study, options: Options) -> Transfer:
    return _between(study, read_project(options.to), options.concept, options.as_)


def transfer_to(study: Study, other: Project, concept: str | None = None, scored_as: str | None = None) -> Transfer:
    """The same for a project in hand, with concepts by name. Without them, the first that both lists name."""
    among = [study.hierarchy.find(concept)] if concept else _contrasted(study.project)
    for id in among:
        if theirs := other.hierarchy.find(scored_as) if scored_as else counterpart(study.name(id), other):
            return _between(study, other, id, theirs)
    names = ", ".join(other.hierarchy[id].name for id in _contrasted(other)[:8]) or "none with a sibling"
    raise InputError(
        f"{other.name} has no concept of the same name. Name one to fit, and its counterpart there: {names}."
    )


def _between(study: Study, project: Project, concept: str, scored_as: str) -> Transfer:
    kinds = ["texts" if each.reads_texts else "words" for each in (study.project, project)]
    if kinds == ["words", "texts"]:
        raise InputError(f"{project.name} lists texts, and this project words. Read both as texts, in the settings.")
    own_forms = {key: getattr(project.settings, key) for key in ("forms", "language")}
    project = replace(project, settings=study.settings.changed(examples=kinds[0], **own_forms))
    pairs = {concept: scored_as}
    for id in _contrasted(study.project) if counterpart(study.name(concept), project) == scored_as else ():
        mirrored = len(siblings := study.siblings(id)) == 1 and siblings[0] in pairs
        if len(pairs) < _MOST_CONCEPTS and not mirrored and (other := counterpart(study.name(id), project)):
            pairs.setdefault(id, other)
    found, unread = _transferred(study, project, tuple(pairs.items()))
    return Transfer(
        study.project.name, project.name, study.space.info.layer, found, unread, kinds[0],
        f"The difference between the means of a concept and of its siblings was fitted on {study.project.name}, and "
        f"scored the {kinds[0]} of {project.name} that the fit lacked. It was tested against {DRAWS} deals of each "
        "list's labels, by group.",
    )  # fmt: skip


@remembered
def _transferred(
    study: Study, project: Project, pairs: tuple[tuple[str, str], ...]
) -> tuple[tuple[Transferred, ...], tuple[str, ...]]:
    study.task.preview(f"Scoring {project.name}…")
    other = Study(project, study.opener, study.task)
    found = [_one(study, other, *pair) for pair in study.task.each("Scoring the other list", pairs)]
    if found[0] is None:
        raise NothingToShow(
            f"Transfer needs {LEAST_GROUPS} examples or groups on each side, here and in {project.name}. "
            "Those that both lists have do not count there."
        )
    return tuple(filter(None, found)), tuple(label for label, match in other.matches.items() if not match.word.tokens)


def _sides(study: Study, id: str) -> tuple[Sequence[Word], Sequence[Word]]:
    return study.words[id], study.words_of(study.siblings(id))


def _unseen(sides: Sequence[Sequence[Word]], fitted: Sequence[Word]) -> list[list[Word]]:
    """Without the fitted examples, in any form. Two spaces number their rows differently, so spelling decides."""
    merged = merge_variants(word._replace(tokens=(), group="") for side in (*sides, fitted) for word in side)
    seen = merged.places(fitted)
    return [[word for word in side if merged.position[word.text] not in seen] for side in sides]


def _vectors_in(study: Study, other: Study, words: Sequence[Word]) -> Tensor:
    """The other list's examples, centred and scaled as this project's are."""
    ids, sizes = token_lists(words)
    return unit(set_sums(study.space.whitening.apply(other.space.rows(ids)), np.arange(len(ids)), sizes))


def _means(vectors: Tensor, contrast: Contrast) -> list[Tensor]:
    return [vectors[torch.as_tensor(side)].mean(0) for side in (contrast.first, ~contrast.first)]


def _gaps(deals: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each deal, the first side's mean score less the second's."""
    sums, counts = deals @ scores, deals.sum(1)
    return sums / counts - (scores.sum() - sums) / (len(scores) - counts)


def _rivals(study: Study, id: str) -> str:
    return study.name(siblings[0]) if len(siblings := study.siblings(id)) == 1 else "its siblings"


def _one(study: Study, other: Study, id: str, counterpart: str) -> Transferred | None:
    seed, own, theirs = study.settings.seed, _sides(study, id), _sides(other, counterpart)
    unseen = _unseen(theirs, [*own[0], *own[1]])
    fitted, sample = (Contrast.against_siblings(*own, seed, most) for most in (_MOST, _MOST // 5))
    scored = Contrast.against_siblings(unseen[0], unseen[1], seed, _MOST)
    if not (sample.testable and scored.testable):
        return None
    here, there = study.space.word_vectors(fitted.words), _vectors_in(study, other, scored.words)
    (own_mean, rival_mean), (own_there, rival_there) = _means(here, fitted), _means(there, scored)
    direction = own_mean - rival_mean
    middle, half_gap = float(direction @ (own_mean + rival_mean) / 2), max(float(direction @ direction / 2), 1e-12)
    scores = ((there @ direction).cpu().numpy() - middle) / half_gap
    held_out = (sample.scores(gram(study.space.word_vectors(sample.words))).cpu().numpy() - middle) / half_gap

    random = generator(seed, "transfer")
    deals = scored.deals(DRAWS, random)
    refitted = _gaps(fitted.deals(DRAWS, random), (here @ (own_there - rival_there)).cpu().numpy()) / half_gap
    p = max(p_value(abs(gaps[0]), abs(gaps[1:])) for gaps in (refitted, _gaps(deals, scores)))
    low, high = np.quantile(0.5 + _gaps(deals[1:], mid_ranks(scores)) / len(scores), [0.025, 0.975]).tolist()
    result = Scored.of(scored, scores)
    beyond = p <= LEVEL and not low <= result.auc <= high
    bag = None
    if study.reads_texts:
        known = [study.hierarchy.example(word.text) for word in sample.words]
        new = [other.hierarchy.example(word.text) for word in scored.words]
        bag = side_auc(bag_scores(known, sample.first, new), scored.first)
    return Transferred(
        named(study, id),
        other.name(counterpart),
        (_rivals(study, id), _rivals(other, counterpart)),
        ("transfers" if result.auc > 0.5 else "inverted") if beyond else "not-shown",
        result.auc,
        p,
        float((scores[scored.first] > 0).mean() + (scores[~scored.first] <= 0).mean()) / 2,
        (low, high),
        bag,
        sum(map(len, theirs)) - sum(map(len, unseen)),
        Scored.of(sample, held_out),
        result,
    )
