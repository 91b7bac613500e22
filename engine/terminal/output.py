"""Results go to standard output, and progress and warnings to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from ..base.task import Progress, Task
from ..measures.verdicts.table import LEAST_WORDS, of_unit

if TYPE_CHECKING:
    from ..measures.analysis import Analysis
    from ..measures.verdicts.outcomes import Outcome

_LOG_SECONDS = 3


def warn(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=1 if sys.stdout.isatty() else None, allow_nan=False))


@contextmanager
def shown_task() -> Iterator[Task]:
    """A bar in a terminal, and a line every few seconds in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(progress: Progress) -> None:
            nonlocal last
            if time.monotonic() - last > _LOG_SECONDS:
                last = time.monotonic()
                warn(progress.message + (f" ({progress.done / progress.total:.0%})" if progress.total else ""))

        yield Task(log, warn)
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        bar = display.add_task("Starting", total=None)
        yield Task(lambda p: display.update(bar, description=p.message, completed=p.done, total=p.total or 1), warn)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. They are never cut to fit: a wide table wraps in the terminal instead."""
    from rich.cells import cell_len
    from rich.control import strip_control_codes

    def lines_of(value: object) -> list[str]:
        text = "" if value is None else f"{value:z.3f}" if isinstance(value, float) else str(value)
        return strip_control_codes(text).expandtabs().split("\n")

    lines = [line for row in (columns, *rows) for line in zip_longest(*map(lines_of, row), fillvalue="")]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    for line in lines:
        print("  ".join(text + " " * (width - cell_len(text)) for text, width in zip(line, widths)))


def _test(outcome: "Outcome | None") -> str | None:
    if outcome is None:
        return None
    return f"{outcome.sign} {outcome.effect:z.2f} {outcome.p if outcome.q is None else outcome.q:.3f}"


def print_analysis(analysis: "Analysis") -> None:
    hierarchy, space = analysis.project.hierarchy, analysis.space
    where = "the unembedding" if space.layer is None else f"layer {space.layer}"
    print(
        f"{analysis.project.name} in {where} of {space.model} (rank {space.rank:,} of {space.width:,}, {space.device})"
    )
    print(analysis.answer.text, end="\n\n")
    tests = {name: test for name, test in of_unit("concept", "edge").items() if any(analysis.results_of(name))}
    rows = []
    for id, result in analysis.concepts.items():
        for parent in hierarchy[id].parents or (None,):
            name = "  " * hierarchy.depth[id] + result.name
            name += f" (under {hierarchy[parent].name})" if parent and len(hierarchy[id].parents) > 1 else ""
            cosine, outcomes = analysis.edges[parent, id].cosine_a if parent else None, analysis.beside(parent, id)
            counts = f"{result.found}/{result.words}", result.tokens, result.norm, cosine
            rows.append((name, *counts, *(_test(outcomes.get(test)) for test in tests), analysis.badge(parent, id)[0]))
    headings = (f"{name}, {'q' if 'q' in test.extras else 'p'}" for name, test in tests.items())
    examples = "texts" if analysis.project.reads_texts else "words"
    print_table(("concept", examples, "tokens", "norm", "cos a", *headings, "verdict"), rows)
    print("", *_notes(analysis, examples), sep="\n")


def _notes(analysis: "Analysis", examples: str) -> Iterator[str]:
    space, concepts = analysis.space, analysis.concepts
    for result in concepts.values():
        verdict = result.verdict
        assert verdict is not None
        merged = verdict.label == "too-few" and result.found >= LEAST_WORDS
        if result.note or verdict.twin or merged or verdict.label == "ungrouped":
            yield f"{result.name}: {result.note or verdict.sentence}"
    if analysis.sentence:
        yield analysis.sentence
    for number, move in enumerate(analysis.moves, 1):
        yield "Move {}: {} from {} to {}.".format(number, *(concepts[id].name for id in move))
    yield f"Relation a is near zero for any lists of {examples}. A failed test is no evidence, not proof of absence."
    if left_out := analysis.left_out:
        cure = " --layer N uses them all." if space.layer is None and space.layers else ""
        yield f"{left_out:,} of {len(analysis.matches):,} {examples} are left out: --words lists them.{cure}"


def print_words(analysis: "Analysis") -> None:
    from ..reports.summary import better_name

    rows = []
    for id, result in analysis.concepts.items():
        for text in analysis.project.hierarchy[id].words:
            match, fit = analysis.matches[text], analysis.fits.get(id, {}).get(text)
            tokens = ", ".join(match.labels) + " (another spelling only)" * match.respelled
            shown = f"left out: {match.reason}" if match.reason else tokens
            rows.append((result.name, text, fit and fit.typicality, better_name(analysis, id, text), shown))
    print()
    print_table(("concept", "word", "typicality", "fits better", "tokens"), rows)
    print()
    for result in analysis.concepts.values():
        if result.verdict and result.verdict.suggestions:
            print(f"{result.name} lacks: {', '.join(result.verdict.suggestions)}")
