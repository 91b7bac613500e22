"""A command's FILE, and the flags that say how to read it."""

import argparse

from ..concepts import sources
from ..concepts.importers.draft import LAYOUTS, Choices
from ..concepts.project import Project
from .flags import FILE, add_assignments, add_list, add_settings, settings_from
from .output import warn


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE)
    add_reading(parser)
    add_settings(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table")
    group.add_argument("--layout", choices=LAYOUTS, help="; ".join(f"{key}: {text}" for key, text in LAYOUTS.items()))
    add_list(group, "--word", help="the column of words, by header or number from 1")
    add_list(group, "--category", help="the column of categories, or several from the top level down")
    add_assignments(group, "--where", "COLUMN=VALUE", help="keep only such rows")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns"
    )
    group.add_argument("--sheet", help="the sheet of an Excel file")
    group.add_argument("--graph", help="the adjacency list that goes with the paper's JSON Lines")


def choices_from(flags: argparse.Namespace) -> Choices:
    where = tuple(flags.where)
    return Choices(
        flags.layout, tuple(flags.word), tuple(flags.category), where, flags.header, flags.sheet, flags.graph
    )


def project_from(flags: argparse.Namespace, file: str | None = None) -> Project:
    imported = sources.load(file or flags.file, choices_from(flags))
    for note in imported.notes:
        warn(note)
    return imported.project.with_settings(**settings_from(flags)).also_read_from(flags.background)
