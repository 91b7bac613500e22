"""A methods paragraph, written from what ran."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from ..base.registry import ESTIMATORS
from ..measures.verdicts.table import TESTS

if TYPE_CHECKING:
    from ..measures.analysis import Analysis

Measured = tuple[str, Any, Any]
"""A view's name, its options and its frozen result."""


def methods_paragraph(analysis: "Analysis", measured: Sequence[Measured] = ()) -> str:
    """Names only the tests that gave an outcome, and adds the `method` of each measured result that has one."""
    project, space = analysis.project, analysis.space
    settings = project.settings
    model = f"{space.model} (revision {space.revision})" if space.revision else space.model
    found = len(analysis.matches) - analysis.left_out
    if space.layer is None:
        source = f"the unembedding of {model}, {space.rows:,} tokens in {space.width:,} dimensions"
        forms = (
            "exactly as typed"
            if settings.word_forms == "exact"
            else "as typed, in lower case and capitalised, singular and plural"
        )
        words = f"Each word stood for its word-initial single tokens, {forms}"
        covariance = "the vocabulary's covariance"
    else:
        source = f"the hidden states of {model} at layer {space.layer} of {space.layers}, in {space.width:,} dimensions"
        pooling = "the state of its last token" if settings.pooling == "last" else "the mean state of its tokens"
        words = f"Each word was represented by {pooling} in the template “{settings.template}”"
        covariance = (
            "the covariance of background words that are not in the hierarchy, shrunk at least halfway to its diagonal"
        )
    product = (
        f"centred and whitened by the inverse square root of {covariance} (rank {space.rank:,})"
        if settings.product == "causal"
        else "centred, and compared by the Euclidean inner product"
    )
    estimator = {"lda": "linear discriminant analysis with Ledoit-Wolf covariance (Park et al., arXiv:2406.01506)"}.get(
        settings.estimator, f"the {ESTIMATORS[settings.estimator].title.lower()} of its vectors"
    )
    fit = "all its words" if settings.fit == "whole" else "its own random 70% of its words"
    background = (
        f"a supplied list of {len(settings.background):,} words" if settings.background else "the default background"
    )
    exploratory = [concept.name for concept in project.hierarchy if concept.exploratory]
    sentences = [
        f"We analysed {len(project.hierarchy):,} concepts with ConceptLens {version('conceptlens')} in {source}.",
        f"{words}; {found:,} of {len(analysis.matches):,} words were usable.",
        f"We excluded the tokens {', '.join(project.excluded)}." if project.excluded else "",
        f"Vectors were {product}.",
        f"Each concept's vector was estimated by {estimator}, from {fit}, its descendants' included.",
        *(
            test.sentence.format(background=background)
            for name, test in TESTS.items()
            if any(analysis.results_of(name))
        ),
        *dict.fromkeys(getattr(result, "method", "") for _, _, result in measured),
        f"We edited {', '.join(exploratory)} on the model's suggestions, so those tests are exploratory."
        if exploratory and analysis.judged
        else "",
        f"The seed was {settings.seed}.",
    ]
    return " ".join(filter(None, sentences))
