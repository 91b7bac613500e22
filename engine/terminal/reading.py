"""A command's FILE, and the flags that say how to read it."""

import argparse
from dataclasses import fields
from typing import Any

from ..concepts import sources
from ..concepts.importers.draft import Choices
from ..concepts.importers.layouts import LAYOUTS
from ..concepts.project import Project
from .flags import FILE, add_assignments, add_list, add_settings, listed, settings_from
from .output import warn


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE)
    add_reading(parser)
    add_settings(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a word list")
    switch = argparse.BooleanOptionalAction
    layouts = "; ".join(f"{key}: {entry.help}" for key, entry in LAYOUTS.items())
    group.add_argument("--layout", choices=LAYOUTS, metavar="LAYOUT", help=layouts)
    add_list(group, "--word", help="the column of words, by header or number from 1")
    add_list(group, "--category", help="the column of categories, or several from the top level down")
    group.add_argument(
        "--numbers", type=listed, metavar="A,B", help="the columns to keep as values (default: all numbers)"
    )
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="their decimal mark: a point or a comma")
    group.add_argument("--group-by", metavar="COLUMN", help="examples with the same cell here are held out together")
    add_assignments(group, "--where", "COLUMN=VALUE", help="keep only such rows")
    group.add_argument("--header", action=switch, help="whether the first row names the columns")
    group.add_argument("--split", action=switch, help="whether a cell of categories may hold several, or a path")
    group.add_argument("--lowercase", action=switch, help="whether to put the words in lower case")
    group.add_argument("--sheet", help="the sheet of an Excel file")
    group.add_argument("--each-sheet", action="store_true", help="each sheet of an Excel file is a category")
    group.add_argument("--graph", help="the adjacency list that goes with the paper's JSON Lines")
    group.add_argument("--names", metavar="FILE", help="a file with an id and its name on each line")
    group.add_argument("--as-is", action="store_true", help="accept a reading that looks wrong")
    group.add_argument("--branch", metavar="CONCEPT", help="keep only this concept and those under it")
    group.add_argument("--depth", type=int, help="keep so many levels below the top; deeper words move up")


def choices_from(flags: argparse.Namespace) -> Choices:
    """Each choice has a flag of its name, but for two whose flags are in the singular."""
    given = vars(flags) | {"words": flags.word, "categories": flags.category}
    chosen: dict[str, Any] = {field.name: given.get(field.name) for field in fields(Choices)}
    chosen |= {name: tuple(value) for name, value in chosen.items() if isinstance(value, list)}
    return Choices(**chosen)


def project_from(flags: argparse.Namespace, file: str | None = None) -> Project:
    imported = sources.load(file or flags.file, choices_from(flags))
    for note in imported.notes:
        warn(note)
    return imported.project.with_settings(**settings_from(flags)).also_read_from(flags.background)
