"""Swap two concepts inside the model, and test whether its behaviour follows."""

import csv
import io
from argparse import ArgumentParser, Namespace

from ...base.errors import InputError
from ...base.registry import SOURCES
from ...concepts.figures import Figure
from ...measures.use import wording
from ...measures.use.outcome import PER_LAYER, USUAL_HELD, Use
from ...measures.use.wording import percent, visible
from .. import output
from ..flags import add_json, add_list, add_out
from ..reading import add_file, project_from
from .directions import add_behaviour, add_inputs, inputs_from


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)
    add_list(parser, "--concepts", help="the two concepts")
    add_behaviour(parser)
    parser.add_argument("--by-name", action="store_true", help="take the concepts' names for the answers")
    parser.add_argument(
        "--held-out", type=int, default=USUAL_HELD, metavar="N", help="the most examples of each concept to swap"
    )
    parser.add_argument("--source", choices=[PER_LAYER, *SOURCES], default=PER_LAYER, help="the direction to swap")
    parser.add_argument("--show", type=int, metavar="LAYER", help="the layer whose examples are shown")
    parser.add_argument("--methods", action="store_true", help="also print the method")
    add_out(parser, "also save the results (.h5, .json), the figure (.png, .svg, .pdf) or its table (.csv)")
    add_inputs(parser)


def _figure(flags: Namespace) -> Figure:
    """The Use view with these flags as its options."""
    csv.writer(answers := io.StringIO(), lineterminator="").writerow(flags.answers)
    options = {
        "answers": answers.getvalue(),
        "toward-prompts": "|".join(flags.toward_prompt),
        "away-prompts": "|".join(flags.away_prompt),
        **{
            name.replace("_", "-"): str(value)
            for name in ("prompt", "by_name", "held_out", "source", "show", "pairs", "section", "vectors", "role")
            if (value := getattr(flags, name)) is not None
        },
    }
    return Figure(view="use", concepts=flags.concepts, options={key: text for key, text in options.items() if text})


def run(flags: Namespace) -> None:
    project = project_from(flags)
    if len(flags.concepts) != 2:
        raise InputError("Name two concepts, as in --concepts mammal,bird.")
    from ...api.use import use
    from ...figures import figure_path
    from ...reports.numbers import plain
    from ...session import shared_session
    from ..saving import save_view

    figure, session = _figure(flags), shared_session(flags.device)
    out = flags.out and figure_path(project, figure, flags.out, flags.force)
    with output.shown_task() as task:
        result = use(
            project, flags.concepts, prompt=flags.prompt, answers=flags.answers, by_name=flags.by_name,
            using=flags.source, inputs=inputs_from(flags), held_out=flags.held_out, device=flags.device, task=task,
        )  # fmt: skip
        if flags.show is not None and not 0 <= flags.show < result.depth:
            output.warn(f"The swaps are at layers 0 to {result.depth - 1}, so the best layer's examples are shown.")
        if out:
            save_view(session, project, figure, out, task, flags.force)
    if flags.json:
        output.print_json(plain(result))
        return
    _print(result, flags.show)
    if flags.methods:
        print(f"\n{result.method}")


def _print(result: Use, show: int | None) -> None:
    print(f"{wording.answer(result)}\n")
    if shown := next((layer for layer in result.layers if layer.layer == show), result.best):
        output.print_table(list(wording.COLUMNS), map(wording.cells, result.layers))
        print(f"\nThe likeliest next tokens, before and after the swap at layer {shown.layer}:")
        for example in shown.examples:
            print(f"  {example.prompt!r}")
            for stage in ("before", "after"):
                tokens = [(token.token, getattr(token, stage)) for token in example.likeliest(stage)]
                print(f"    {stage:6}", *(f"{visible(text)} {percent(share)}" for text, share in tokens), sep="   ")
        print()
    print(f"{wording.sentence(result)}\n\nVerdict: {result.verdict}")
