"""A methods paragraph, written from what ran."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from ..base.registry import ESTIMATORS
from ..concepts.project import Project
from ..measures.verdicts.table import TESTS
from ..measures.views.results import Measured

if TYPE_CHECKING:
    from ..measures.analysis import Analysis

_TEXT_TESTS = (
    "Distinctness was tested on at most 500 texts a side, holding out and dealing whole groups and swapping labels "
    "within pairs; a concept was marked surface if a bag of words, the word that is read, or length reached 80% of the "
    "model's lead over chance on the same split."
)


def _text_reading(project: Project) -> str:
    pooling, span = project.space.pooling, ", or those of its marked span" * project.hierarchy.marks_spans
    reading = {
        "mean": f"the mean state of its tokens{span}",
        "last": f"the state of the last of its tokens{span}",
        "end": "the state of the last token before the model's reply",
    }[pooling]
    return reading + ", with the text as the user's message in the model's chat template" * project.settings.chat


def methods_paragraph(analysis: "Analysis", measured: Sequence[Measured] = ()) -> str:
    """The method as a paragraph: the tests that gave an outcome, and the `method` of each measured result."""
    project, space = analysis.project, analysis.space
    settings = project.settings
    model = f"{space.model} (revision {space.revision})" if space.revision else space.model
    found = len(analysis.matches) - analysis.left_out
    examples = "texts" if project.reads_texts else "words"
    source = f"the hidden states of {model} at layer {space.layer} of {space.layers}, in {space.width:,} dimensions"
    if project.reads_texts:
        words, covariance = f"Each text was represented by {_text_reading(project)}", ""
    elif space.layer is None:
        source = f"the unembedding of {model}, {space.rows:,} tokens in {space.width:,} dimensions"
        forms = (
            "exactly as typed"
            if settings.word_forms == "exact"
            else "as typed, in lower case and capitalised, singular and plural"
        )
        words = f"Each word stood for its word-initial single tokens, {forms}"
        covariance = "the vocabulary's covariance"
    else:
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
    if project.reads_texts:
        scaled = " and scaled to unit variance in each coordinate" * (settings.product == "causal")
        product = f"centred{scaled} on the project's own texts, without their labels"
    estimator = {"lda": "linear discriminant analysis with Ledoit-Wolf covariance (Park et al., arXiv:2406.01506)"}.get(
        settings.estimator, f"the {ESTIMATORS[settings.estimator].title.lower()} of its vectors"
    )
    fit = f"all its {examples}" if settings.fit == "whole" else f"its own random 70% of its {examples}"
    background = (
        f"a supplied list of {len(settings.background):,} words" if settings.background else "the default background"
    )
    exploratory = [concept.name for concept in project.hierarchy if concept.exploratory]
    sentences = [
        f"We analysed {len(project.hierarchy):,} concepts with ConceptLens {version('conceptlens')} in {source}.",
        f"{words}; {found:,} of {len(analysis.matches):,} {examples} were usable.",
        f"We excluded the tokens {', '.join(project.excluded)}." if project.excluded else "",
        f"Vectors were {product}.",
        f"Each concept's vector was estimated by {estimator}, from {fit}, its descendants' included.",
        *(
            test.sentence.format(background=background, examples=examples)
            for name, test in TESTS.items()
            if any(analysis.results_of(name))
        ),
        _TEXT_TESTS if project.reads_texts and any(analysis.results_of("distinct")) else "",
        *dict.fromkeys(getattr(result, "method", "") for _, _, result in measured),
        f"We edited {', '.join(exploratory)} on the model's suggestions, so those tests are exploratory."
        if exploratory and analysis.judged
        else "",
        f"The seed was {settings.seed}.",
    ]
    return " ".join(filter(None, sentences))
