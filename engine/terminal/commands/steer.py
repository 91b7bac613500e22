"""Add a concept's direction to the model's state, and see what it then writes."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...base.outputs import output_path
from ...base.registry import SOURCES
from ...base.task import Progress, Task
from .. import output
from ..flags import add_json, add_list, add_out
from ..reading import add_file, project_from
from .directions import add_sources, inputs_from

if TYPE_CHECKING:
    from rich.table import Table

    from ...measures.steering.steerer import Steering

_PASSED_ON = (
    "prompt", "alpha", "strength", "also", "value", "held_out", "budget", "length", "temperature", "text_seed",
    "request", "raw", "device",
)  # fmt: skip


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)
    parser.add_argument("--toward", required=True, help="the concept")
    parser.add_argument("--value", default="", help="steer from the concept's low end of this value to its high end")
    parser.add_argument("--prompt", action="append", default=[], help="a text to continue; may be repeated")
    parser.add_argument("--strength", type=float, default=1, help="in multiples of α, of either sign")
    add_list(parser, "--also", help="more strengths to see at once, as in --also=-1,2")
    parser.add_argument("--alpha", type=float, help="how far, in whitened units; default: chosen, with the layer")
    parser.add_argument("--budget", type=float, help="the KL that the search allows, in nats a token; default 0.35")
    parser.add_argument("--length", type=int, help="tokens to write; default 40, or 24 with --alpha")
    parser.add_argument("--temperature", type=float, help="0 takes the likeliest token; default 0.9, or 0 with --alpha")
    parser.add_argument("--text-seed", type=int, help="for the text's random draws alone; default: --seed")
    parser.add_argument("--request", default="", help="the plain request to compare with")
    parser.add_argument("--raw", action="store_true", help="do not put the prompts in a chat model's template")
    parser.add_argument(
        "--source", choices=SOURCES, help="default: difference; with --alpha, contrast or, without --away, lda"
    )
    parser.add_argument(
        "--held-out", action="store_true", default=None, help="with --alpha: fit on some words, and measure the others"
    )
    add_out(parser, "also save the vector: as .safetensors, or as .gguf for llama.cpp")
    add_sources(parser)


def run(flags: Namespace) -> None:
    from ...api.steering import steer
    from ...measures.study import files_read
    from ...scenes.steering_words import caveats, judgement

    project, inputs = project_from(flags), inputs_from(flags)
    if flags.out:
        output_path(flags.out, [*files_read(project), *inputs.files], flags.force)
    given = {name: getattr(flags, name) for name in _PASSED_ON}
    given |= {} if flags.layer is None else {"layer": project.settings.layer}
    with _streaming() if sys.stdout.isatty() and not flags.json else output.shown_task() as task:
        result = steer(project, flags.toward, flags.away, using=flags.source, inputs=inputs, task=task, **given)
    if flags.out:
        result.direction.save(flags.out, flags.force)
    if flags.json:
        output.print_json(result.to_json())
        return
    _print_texts(result.details)
    print(judgement(result.details)[0], caveats(result.details), sep="\n")
    rows = [(name, change, result.random_logit_change[name]) for name, change in result.logit_change.items()]
    if any(change is not None for _, change, _ in rows):
        print()
        output.print_table(("concept", "logit change", "along a random direction"), rows)
    if flags.out:
        print(f"\n{result.direction.usage(flags.out)}")


def _print_texts(result: "Steering") -> None:
    """Side by side in a terminal, and a line each in a log."""
    from rich.console import Console

    if sys.stdout.isatty():
        Console().print(_side_by_side(result), "")
        return
    for text in result.continuations:
        run = text.run + f" × {text.strength:g}" * (text.run == "steered" and text.strength != 1)
        print(f"{run}: {text.prompt!r} → {text.text!r}" if result.chat else f"{run}: {text.prompt + text.text!r}")
    print()


def _side_by_side(result: "Steering") -> "Table":
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from ...scenes.views.steering import passages

    def printable(text: str) -> str:
        return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)

    rows, table = passages(result), Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False, leading=1)
    for passage in rows[0]:
        table.add_column(passage.title, ratio=1, overflow="fold")
    for row in rows:
        styled = ([(p.prompt, "dim"), *((text, _style(colour)) for text, colour in p.spans)] for p in row)
        table.add_row(*(Text.assemble(*((printable(text), style) for text, style in parts)) for parts in styled))
    return table


def _style(colour: str) -> str:
    return f"bold {colour}" if colour.startswith("#") else "underline" if colour else ""


@contextmanager
def _streaming() -> Iterator[Task]:
    """The texts as they are written, over a line that says what is being done."""
    from rich.console import Group, RenderableType
    from rich.live import Live
    from rich.text import Text

    shown: dict[str, RenderableType] = {"texts": Text(), "step": Text("Starting")}

    def show_step(progress: Progress) -> None:
        share = f" ({progress.done / progress.total:.0%})" if progress.total else ""
        shown["step"] = Text(progress.message + share)

    def show_texts(so_far: Any) -> None:
        if not isinstance(so_far, str):
            shown["texts"] = _side_by_side(so_far)

    with Live(get_renderable=lambda: Group(*shown.values()), transient=True, refresh_per_second=15):
        yield Task(show_step, output.warn, on_preview=show_texts)
