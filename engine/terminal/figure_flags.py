"""The flags that name a view and its choices."""

from argparse import ArgumentParser, Namespace

from ..base.errors import InputError
from ..base.registry import VIEWS
from ..concepts.figures import Figure
from .flags import add_assignments, add_list


def add_view_flags(parser: ArgumentParser, help: str = "also measure this view", default: str | None = None) -> None:
    group = parser.add_argument_group("a view")
    group.add_argument("--view", choices=VIEWS, default=default, help=help)
    add_list(group, "--concepts", help="the concepts that it shows")
    group.add_argument("--select", dest="selection", help="the selected concept")
    add_assignments(group, "--option", "NAME=VALUE", help="one of its options")


def figures_from(flags: Namespace) -> list[Figure]:
    """The figure that the flags name, if they name one."""
    if flags.view:
        return [Figure(view=flags.view, concepts=flags.concepts, selection=flags.selection, options=dict(flags.option))]
    if flags.concepts or flags.selection or flags.option:
        raise InputError("--concepts, --select and --option belong to a view. Name it with --view.")
    return []
