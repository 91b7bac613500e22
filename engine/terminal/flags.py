"""The flags that several commands share. Those of the settings are made from the Settings model."""

import argparse
import csv
from typing import Any, get_args

from ..base.registry import CONTROLS, ESTIMATORS
from ..base.settings import Settings
from ..concepts.sources import read_word_list

FILE = "a project, a results file, a word list, or an example's name (animals)"


def listed(text: str) -> list[str]:
    """Separated by commas. Double quotes protect a name that holds one."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _assignment(text: str) -> tuple[str, str]:
    if "=" not in text:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    name, _, value = text.partition("=")
    return name, value


def add_list(parser: Any, *flags: str, help: str) -> None:
    parser.add_argument(*flags, type=listed, action="extend", default=[], metavar="A,B", help=help)


def add_assignments(parser: Any, flag: str, form: str, help: str) -> None:
    parser.add_argument(flag, type=_assignment, action="append", default=[], metavar=form, help=help)


def add_settings(parser: argparse.ArgumentParser, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("settings, which replace the project's own")
    for name, field in Settings.model_fields.items():
        if field.annotation is bool:
            group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=field.description)
        elif name not in without:
            literals = [value for value in get_args(field.annotation) if isinstance(value, str)]
            choices = {"estimator": list(ESTIMATORS), "control": list(CONTROLS)}.get(name, literals or None)
            group.add_argument(f"--{name}", choices=choices, help=field.description)
    group.add_argument("--device", default="auto", help="auto, cpu, cuda, cuda:1 or mps")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_out(parser: argparse.ArgumentParser, help: str, required: bool = False) -> None:
    parser.add_argument("--out", required=required, help=help)
    parser.add_argument("--force", action="store_true", help="replace a project, or a file that you did not name")


def settings_from(flags: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name in Settings.model_fields if (value := getattr(flags, name, None)) is not None}
    if given.get("layer") in ("none", "unembedding"):
        given["layer"] = None
    if "background" in given:
        given["background"] = read_word_list(given["background"])
    return given
