"""Add a concept's direction to the model's state."""

from argparse import ArgumentParser, Namespace

from ...base.outputs import output_path
from ...base.registry import SOURCES
from .. import output
from ..flags import add_json, add_out
from ..reading import add_file, project_from
from .directions import add_sources, inputs_from


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)
    parser.add_argument("--toward", required=True, help="the concept")
    parser.add_argument("--alpha", type=float, required=True, help="how far, of either sign")
    parser.add_argument("--prompt", required=True)
    parser.add_argument("--source", choices=SOURCES, help="default: contrast with --away, and otherwise lda")
    parser.add_argument(
        "--held-out", action="store_true", help="fit on 70 percent of the words, and measure the others"
    )
    add_out(parser, "also save the direction as safetensors")
    add_sources(parser)


def run(flags: Namespace) -> None:
    from ...api.steering import steer
    from ...measures.study import files_read

    project = project_from(flags)
    if flags.out:
        output_path(flags.out, [*files_read(project), *inputs_from(flags).files], flags.force)
    with output.shown_task() as task:
        result = steer(
            project, flags.toward, flags.away, alpha=flags.alpha, prompt=flags.prompt, using=flags.source,
            inputs=inputs_from(flags), held_out=flags.held_out, device=flags.device, task=task,
        )  # fmt: skip
    if flags.out:
        result.direction.save(flags.out, flags.force)
    if flags.json:
        output.print_json({**result._asdict(), "direction": result.direction.source, "alpha": flags.alpha})
        return
    rows = [(name, change, result.random_logit_change[name]) for name, change in result.logit_change.items()]
    output.print_table(("concept", "logit change", "along a random direction"), rows)
    print("", *(f"{run}: {flags.prompt + text!r}" for run, text in result.continuations.items()), sep="\n")
