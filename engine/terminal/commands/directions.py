"""Score every source of a concept's direction on held-out words."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from .. import output
from ..flags import add_json, add_list
from ..reading import add_file, project_from

if TYPE_CHECKING:
    from ...measures.directions.inputs import Inputs


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)
    parser.add_argument("--toward", "--concept", required=True, help="the concept")
    parser.add_argument("--swap", action="store_true", help="also swap the two concepts along each direction")
    add_behaviour(parser)
    add_sources(parser)


def add_behaviour(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prompt",
        type=lambda text: text.replace("\\n", "\n"),
        default="",
        help="for the swap: the text that each example goes into, at {word}; \\n is a new line",
    )
    add_list(parser, "--answers", help="two continuations to compare, one for each concept")


def add_sources(parser: ArgumentParser) -> None:
    parser.add_argument("--away", help="the concept to contrast with")
    add_inputs(parser)


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("--pairs", default="", help="a file of word pairs")
    parser.add_argument("--section", default="", help="the section of that file")
    for side in ("toward", "away"):
        parser.add_argument(
            f"--{side}-prompt", action="append", default=[], help="a contrastive prompt; may be repeated"
        )
    parser.add_argument("--vectors", default="", help=".npy, safetensors, or a sparse autoencoder's folder")
    parser.add_argument(
        "--role", choices=("add", "read"), default="add", help="whether those are added to a state, or read one"
    )


def inputs_from(flags: Namespace) -> "Inputs":
    from ...measures.directions.inputs import Inputs

    prompts = tuple(flags.toward_prompt), tuple(flags.away_prompt)
    return Inputs(None, flags.pairs, flags.section, *prompts, flags.vectors, flags.role)


def run(flags: Namespace) -> None:
    from ...api.directions import score_directions
    from ...reports.numbers import plain

    project = project_from(flags)
    with output.shown_task() as task:
        bench = score_directions(
            project,
            flags.toward,
            flags.away,
            inputs_from(flags),
            swap=flags.swap,
            prompt=flags.prompt,
            answers=flags.answers,
            device=flags.device,
            task=task,
        )
    if flags.json:
        output.print_json(plain(bench))
        return
    output.print_table(bench.columns, bench.rows().values())
    print(f"\n{bench.sentence()}")
