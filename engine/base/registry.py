"""The tables of estimators, controls, sources, tests and views, which feed the window, the commands and the reports.

An entry names its code and does not import it, so the window can list it before torch has loaded.
"""

import pkgutil
from importlib import import_module
from typing import Any, NamedTuple


class Entry(NamedTuple):
    title: str
    code: str
    help: str

    def load(self, package: str | None) -> Any:
        """The code, which lies within the caller's own `package`. So no entry can import against the layers."""
        return pkgutil.resolve_name(f"{package}.{self.code}")


class View(NamedTuple):
    title: str
    question: str
    """The window groups the views by it."""
    measure: str
    """The engine's module that holds its `Options` and `measure`."""
    draw: str
    """The one that holds its `draw`."""
    help: str

    def measuring(self) -> Any:
        return import_module(f"...{self.measure}", __name__)

    def drawing(self) -> Any:
        return import_module(f"...{self.draw}", __name__)


ESTIMATORS = {
    "lda": Entry("LDA", "estimators:lda", "The paper's estimator, with Ledoit-Wolf covariance."),
    "mean": Entry("Mean", "estimators:mean", "The mean of the concept's tokens."),
}

CONTROLS = {
    "redealt": Entry(
        "re-dealt words",
        "controls:redealt",
        "The same tree, sizes and words, dealt at random. Shows what needs no categories.",
    ),
    "random-words": Entry(
        "random words",
        "controls:random_words",
        "The same tree and sizes, with random words. Shows what needs no meaning.",
    ),
    "shuffled": Entry(
        "shuffled rows",
        "controls:shuffled",
        "The same token sets, with the rows of the matrix permuted. The paper's own control.",
    ),
    "gaussian": Entry(
        "a Gaussian matrix", "controls:gaussian", "Only the shape is kept. Shows what dimension alone gives."
    ),
    "scrambled": Entry(
        "a scrambled tree",
        "controls:scrambled",
        "The same leaves, dealt at random among the parents. Shows which right angles need the true tree.",
    ),
    "random-parent": Entry(
        "a random parent",
        "controls:random_parent",
        "The same vectors, each under a parent drawn at random. The paper's control for relations a and d.",
    ),
}

SOURCES = {
    "lda": Entry("LDA", "sources:lda", "The paper's vector."),
    "mean": Entry("Mean", "sources:mean", "The mean of the concept's tokens."),
    "pca": Entry("First component", "sources:first_component", "The axis along which its tokens vary most."),
    "probe": Entry("Logistic probe", "sources:probe", "Trained to tell its words from random ones."),
    "contrast": Entry("Contrast", "sources:contrast", "Its LDA vector minus another concept's."),
    "difference": Entry("Mean difference", "sources:mean_difference", "Its mean minus another concept's."),
    "pairs": Entry("Word pairs", "sources:pairs", "The mean difference of counterfactual pairs."),
    "prompts": Entry("Prompts", "sources:prompts", "The difference between the states of two sets of prompts."),
    "file": Entry("From a file", "sources:from_file", "A vector, or the best match in a dictionary of them."),
}

VIEWS = {
    "verdicts": View(
        "Verdicts", "Is it there?", "measures.views.verdicts", "scenes.views.verdicts",
        "Is each concept real, and does the model share the hierarchy? Tests that random word lists and scrambled "
        "trees fail.",
    ),
    "similarity": View(
        "Similarity", "Is it there?", "measures.views.similarity", "scenes.views.similarity",
        "Cosines between concept vectors, beside nearness in your tree and beside the control, with the tree that the"
        " model itself implies.",
    ),
    "projection": View(
        "Held-out", "Is it there?", "measures.views.projection", "scenes.views.projection",
        "Each concept's vector is fitted on 70% of its words. Fitted words project to about 1 and random ones to 0. "
        "The further the held-out words get from 0, the better the vector generalises.",
    ),
    "transfer": View(
        "Transfer", "Is it there?", "measures.views.transfer", "scenes.views.transfer",
        "Fit a concept's direction on this project, and score another list with it. A direction that follows the "
        "wording, and not the concept, fails there or points the wrong way.",
    ),
    "simplex": View(
        "Simplex", "What shape?", "measures.views.simplex", "scenes.views.simplex",
        "Sibling concepts as the corners of a triangle, tetrahedron or larger simplex. Any word lists form one, so "
        "look at the held-out words: they reach their corner only if the categories are real.",
    ),
    "orthogonality": View(
        "Orthogonality", "What shape?", "measures.views.orthogonality", "scenes.views.orthogonality",
        "The paper's four right angles for the selected concept, each against the range that the control gives. Click"
        " a row for its plot, or plot any two concepts.",
    ),
    "shape": View(
        "Shape", "What shape?", "measures.views.shape", "scenes.views.shape",
        "The selected concept's words on their own axes. Their listed order is tested as a line and as a circle, and "
        "any numbers attached to them by held-out regression.",
    ),
    "compare": View(
        "Compare", "Where?", "measures.views.compare", "scenes.views.compare",
        "Which layer? An effect across layers, models or revisions, with its interval and the level of chance. The "
        "best is chosen on half of the examples and scored on the others. Click a layer to open it.",
    ),
    "use": View(
        "Use", "Is it used?", "measures.views.use", "scenes.views.use",
        "Swap one concept for another inside the model, at each layer, and see how much of the behaviour follows. "
        "Click a layer for examples.",
    ),
    "steering": View(
        "Steering", "Is it used?", "measures.views.steering", "scenes.views.steering",
        "Add a concept's direction to the model's state, at a layer and strength that are chosen for you, and read "
        "what it writes beside a random direction and a plain request.",
    ),
    "directions": View(
        "Directions", "Is it used?", "measures.views.directions", "scenes.views.directions",
        "Every way of finding the selected concept's direction, scored on the same held-out words.",
    ),
    "opposites": View(
        "Opposites", "The papers", "measures.views.opposites", "scenes.views.opposites",
        "The cosine of two concepts as it is, with their parent removed, and against the average pair of siblings, in"
        " both inner products.",
    ),
    "dimension": View(
        "Dimension", "The papers", "measures.views.dimension", "scenes.views.dimension",
        "Random vectors in d dimensions have cosines of about 1/√d. The observed cosines over that band.",
    ),
    "whole-tree": View(
        "Whole tree", "The papers", "measures.views.whole_tree", "scenes.views.whole_tree",
        "The paper's WordNet experiment: relations a and d for every concept under the selection, against a random "
        "parent and shuffled rows.",
    ),
    "variants": View(
        "Variants", "The papers", "measures.views.variants", "scenes.views.variants",
        "The whole tree's relations with the mean against LDA, and the Euclidean product against the causal.",
    ),
    "intervention": View(
        "Intervention", "The papers", "measures.views.intervention", "scenes.views.intervention",
        "Moving along the difference of two concepts should change their tokens' logits, and leave pairs of their "
        "children alone.",
    ),
}  # fmt: skip


def views_by_question() -> dict[str, list[str]]:
    questions: dict[str, list[str]] = {}
    for view, entry in VIEWS.items():
        questions.setdefault(entry.question, []).append(view)
    return questions
