"""An Analysis as an HDF5 file that explains itself. Users' text is only ever data, never a name."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import h5py
import numpy as np

from ..base.errors import InputError
from ..base.files import write_bytes, write_text
from ..base.hdf5 import add_group, put, writing_hdf5
from ..base.outputs import output_path
from ..base.tables import records_to_csv
from ..base.task import Task, default_task
from ..concepts.project import Project
from ..measures.analysis import Analysis
from ..measures.study import files_read
from ..measures.verdicts.outcomes import QUALIFIERS, Outcome
from ..measures.verdicts.table import TESTS, StatisticalTest
from ..measures.views.results import Measured
from .methods import methods_paragraph
from .numbers import put_numbers
from .summary import better_name, tidy_rows, to_json

FORMAT = 1
SUFFIXES = (".h5", ".hdf5", ".json", ".csv")
_LIBRARIES = ("conceptlens", "torch", "numpy", "tokenizers", "transformers", "h5py")


def results_path(project: Project, name: str | Path, force: bool) -> Path:
    """Where the project's results may be saved. Ask before the work, to fail early."""
    if Path(name).suffix.lower() not in SUFFIXES:
        raise InputError(f"Results cannot be saved as “{name}”. End the name in {', '.join(SUFFIXES)}.")
    return output_path(name, files_read(project), force)


def save_results(
    analysis: Analysis,
    target: str | Path,
    task: Task | None = None,
    *,
    force: bool = False,
    measured: Sequence[Measured] = (),
) -> None:
    """As HDF5, JSON or CSV, by the name's ending. With `force` it may replace a project.

    `measured` adds the results of views to HDF5 and JSON.
    """
    path = results_path(analysis.project, target, force)
    if path.suffix.lower() == ".csv":
        write_bytes(path, records_to_csv(tidy_rows(analysis)))
    elif path.suffix.lower() == ".json":
        whole = to_json(analysis, measured) | {"methods": methods_paragraph(analysis, measured)}
        write_text(path, json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False))
    else:
        with writing_hdf5(path) as file:
            write_analysis(file, analysis, task or default_task(), measured=measured)


def write_analysis(
    root: h5py.Group, analysis: Analysis, task: Task, whitener: bool = True, measured: Sequence[Measured] = ()
) -> None:
    space = analysis.space
    project = analysis.project.pinned(space.model, space.revision)
    root.attrs.update({"description": "ConceptLens results", "format": FORMAT, "seed": project.settings.seed})
    root.attrs.update({key: value for key, value in asdict(space).items() if value is not None})
    put(root, "project", project.to_json(), "The project file, as JSON, with the model's revision pinned.", str)
    put(root, "settings", project.settings.model_dump_json(), "Every setting, as JSON.", str)
    put(root, "versions", json.dumps({name: version(name) for name in _LIBRARIES}), "Library versions, as JSON.", str)
    put(root, "methods", methods_paragraph(analysis, measured), "The method, as a paragraph.", str)

    whitening = add_group(root, "space", "A model's row r has the whitened vector (r - mean) @ whitener.")
    put(whitening, "mean", analysis.mean, "The mean row.", np.float32)
    if whitener:
        matrix = analysis.basis.whitener(task)
        put(whitening, "whitener", matrix, "The symmetric inverse root of the covariance, or the identity.", np.float32)
    _write_concepts(root, analysis, task)
    _write_words(root, analysis)

    row = {id: number for number, id in enumerate(analysis.concepts)}
    edges = list(analysis.edges.values())
    group = add_group(root, "edges", "One entry for each parent and child.")
    put(group, "parent", [row[edge.parent] for edge in edges], "The parent's row in /concepts.", int)
    put(group, "child", [row[edge.child] for edge in edges], "The child's row in /concepts.", int)
    put(
        group,
        "cosine_a",
        [edge.cosine_a for edge in edges],
        "Relation a: cos(parent, child - parent). NaN if undefined.",
    )
    group = add_group(root, "chains", "One entry for each grandparent, parent and child.")
    put(
        group,
        "concepts",
        np.reshape([[row[id] for id in chain] for chain in analysis.chains], (-1, 3)),
        "Their rows in /concepts.",
        int,
    )
    put(
        group,
        "cosine_d",
        list(analysis.chains.values()),
        "Relation d: cos(parent - grandparent, child - parent). NaN if undefined.",
    )

    tests = add_group(root, "tests", "Each test's statistic, null sample and result. NaN where it was not run.")
    for name, test in TESTS.items():
        about = f"By {test.unit}. {test.question} The {test.statistic}, against {test.null}. Effect: {test.effect}."
        _write_test(add_group(tests, name, about), test, analysis.results_of(name))
    put(root, "answer", analysis.answer.text, "Whether the model shares the hierarchy, in one line.", str)
    group = add_group(root, "moves", "The repair, best first. Each move is judged after those before it.")
    for place, (name, what) in enumerate((("concept", "branch"), ("from", "parent"), ("to", "better parent"))):
        put(group, name, [row[move[place]] for move in analysis.moves], f"The {what}'s row in /concepts.", int)
    if measured:
        views = add_group(root, "views", "Each view's name, options and result, numbered from 0.")
        for number, each in enumerate(measured):
            put_numbers(views.create_group(str(number)), each)


def _write_concepts(root: h5py.Group, analysis: Analysis, task: Task) -> None:
    results = list(analysis.concepts.values())
    group = add_group(root, "concepts", "One row a concept, in tree order. Counts include descendants.")
    for name, description, kind in (
        ("id", "Its id in the project.", str),
        ("name", "Its name.", str),
        ("words", "Distinct entries, ignoring case.", int),
        ("found", "Those of them that have a vector.", int),
        ("tokens", "Distinct tokens.", int),
        ("norm", "The length of its vector. NaN if it has none.", float),
    ):
        put(group, name, [getattr(result, name) for result in results], description, kind)
    working = np.reshape([result.working_vector for result in results], (-1, analysis.space.width))
    vectors = analysis.basis.express(working, task)
    vectors[[result.norm is None for result in results]] = np.nan
    put(group, "vector", vectors, "Its vector, in whitened coordinates. NaN if it has none.", np.float32)
    verdicts = [result.verdict for result in results]
    put(group, "verdict", [verdict and verdict.label for verdict in verdicts], "Its verdict.", str)
    put(
        group,
        "qualifiers",
        [v and " ".join(v.qualifiers) for v in verdicts],
        f"Any of {', '.join(QUALIFIERS)}.",
        str,
    )
    put(
        group,
        "twin",
        [verdict and verdict.twin for verdict in verdicts],
        "The id of a sibling that it cannot be told from.",
        str,
    )
    put(group, "sentence", [verdict and verdict.sentence for verdict in verdicts], "The verdict in words.", str)


def _write_words(root: h5py.Group, analysis: Analysis) -> None:
    hierarchy = analysis.project.hierarchy
    entries = [(row, id, text) for row, id in enumerate(analysis.concepts) for text in hierarchy[id].words]
    matches = [analysis.matches[text] for _, _, text in entries]
    fits = [analysis.fits.get(id, {}).get(text) for _, id, text in entries]
    group = add_group(root, "words", "One row for each word that a concept lists itself.")
    put(group, "concept", [row for row, _, _ in entries], "The concept's row in /concepts.", int)
    put(group, "text", [text for _, _, text in entries], "The word as typed.", str)
    put(group, "left_out", [match.reason for match in matches], "Why it was left out. Empty if it was used.", str)
    put(group, "typicality", [fit and fit.typicality for fit in fits], "Its cosine with the concept's other words.")
    better = [better_name(analysis, id, text) for _, id, text in entries]
    put(group, "fits_better", better, "The name of a concept that it fits better.", str)
    if analysis.project.reads_texts:
        put(group, "group", [match.word.group for match in matches], "What it is held out and dealt with.", str)
    if analysis.states is not None:
        row_of = {text: row for row, text in enumerate(analysis.matches)}
        states = analysis.states[[row_of[text] for _, _, text in entries]]
        put(
            group,
            "vector",
            states,
            "The model's state for the text, before /space is applied. NaN if unread.",
            np.float32,
        )
    used = [(row, *token) for row, match in enumerate(matches) for token in zip(match.word.tokens, match.labels)]
    group = add_group(root, "tokens", "One row for each token that a word used.")
    put(group, "word", [row for row, _, _ in used], "The word's row in /words.", int)
    in_layer = analysis.space.layer is not None
    put(
        group, "id", [-1 if in_layer else id for _, id, _ in used], "Its row in the unembedding, or -1 in a layer.", int
    )
    put(group, "label", [label for _, _, label in used], "The token as text.", str)


def _write_test(group: h5py.Group, test: StatisticalTest, outcomes: Sequence[Outcome | None]) -> None:
    for name, description in (
        ("observed", "The statistic."),
        ("effect", "The effect size."),
        ("p", "(k + 1) / (B + 1), where k of the B null values reach the statistic. Without any, a t-test's."),
        ("error", "The effect's standard error. NaN for a test with a null sample."),
        ("q", "Benjamini-Hochberg value over the tree. NaN for a test that is not corrected."),
    ):
        put(group, name, [outcome and getattr(outcome, name) for outcome in outcomes], description)
    put(group, "passed", [bool(outcome and outcome.passed) for outcome in outcomes], "Whether it passed.", bool)
    for name, description in (("verdict", "The result in a word."), ("rival", "The id of its nearest rival.")):
        if name in test.extras:
            put(group, name, [outcome and getattr(outcome, name) for outcome in outcomes], description, str)
    nulls = [outcome.null if outcome else np.empty(0) for outcome in outcomes]
    put(group, "null", np.concatenate(nulls or [np.empty(0)]), "All the null samples, one after another.", np.float32)
    put(
        group, "null_start", np.cumsum([0, *map(len, nulls)]), "Entry i has null[null_start[i]:null_start[i + 1]].", int
    )
