"""The grammar of the commands. The settings' flags are made from the Settings model."""

import argparse
import csv
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn, get_args

from pydantic import ValidationError

from ..base.errors import InputError
from ..base.registry import CONTROLS, ESTIMATORS, SOURCES, VIEWS
from ..base.settings import Settings, explain
from ..concepts.figures import Figure
from ..concepts.importers.draft import LAYOUTS, Choices
from ..concepts.sources import read_word_list

COMMANDS = ("analyse", "analyze", "import", "wordnet", "plot", "directions", "steer", "sweep", "cache", "window")
_FILE = "a project, a results file, a word list, or an example's name (animals)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _names(text: str) -> list[str]:
    """Separated by commas. Double quotes protect a name that holds one."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _assignment(text: str) -> tuple[str, str]:
    if "=" not in text:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    name, _, value = text.partition("=")
    return name, value


def _add_list(parser: Any, *flags: str, help: str) -> None:
    parser.add_argument(*flags, type=_names, action="extend", default=[], metavar="A,B", help=help)


def _add_assignments(parser: Any, flag: str, form: str, help: str) -> None:
    parser.add_argument(flag, type=_assignment, action="append", default=[], metavar=form, help=help)


def _add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table")
    group.add_argument("--layout", choices=LAYOUTS, help="; ".join(f"{key}: {text}" for key, text in LAYOUTS.items()))
    _add_list(group, "--word", help="the column of words, by header or number from 1")
    _add_list(group, "--category", help="the column of categories, or several from the top level down")
    _add_assignments(group, "--where", "COLUMN=VALUE", help="keep only such rows")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns"
    )
    group.add_argument("--sheet", help="the sheet of an Excel file")
    group.add_argument("--graph", help="the adjacency list that goes with the paper's JSON Lines")


def _add_settings(parser: argparse.ArgumentParser, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("settings, which replace the project's own")
    for name, field in Settings.model_fields.items():
        if name not in without:
            literals = [value for value in get_args(field.annotation) if isinstance(value, str)]
            choices = {"estimator": list(ESTIMATORS), "control": list(CONTROLS)}.get(name, literals or None)
            group.add_argument(f"--{name}", choices=choices, help=field.description)
    _add_device(group)


def _add_device(parser: Any) -> None:
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda, cuda:1 or mps")


def _add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--away", help="the concept to contrast with")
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


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="conceptlens",
        description=(
            "See how far a language model represents a hierarchy of concepts. With no command, opens the window."
        ),
    )
    top.add_argument("--version", action="version", version=version("conceptlens"))
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str, file: bool = True, json: bool = False) -> argparse.ArgumentParser:
        new = commands.add_parser(name, help=help, description=help, aliases=["analyze"] * (name == "analyse"))
        new.set_defaults(command=name)
        if file:
            new.add_argument("file", metavar="FILE", help=_FILE)
            _add_reading(new)
            _add_settings(new)
        if json:
            new.add_argument("--json", action="store_true", help="print JSON")
        return new

    window = command("window", "open the window on FILE, the last project, or an example", file=False)
    window.add_argument("file", nargs="?", metavar="FILE", help=_FILE)
    _add_settings(window)

    analyse = command("analyse", "print each concept's coverage, geometry and verdict", json=True)
    analyse.add_argument("--out", type=Path, help="also save the results, as .h5, .json or .csv")
    analyse.add_argument(
        "--words", action="store_true", help="also list each word's tokens and fit, or why it is left out"
    )
    analyse.add_argument("--methods", action="store_true", help="also print a methods paragraph")

    importing = command("import", "turn any word list into a project")
    wordnet = command("wordnet", "search WordNet, or turn part of it into a project", file=False)
    wordnet.add_argument("synset", help="a word to search for, a synset such as animal.n.01, or all-nouns or all-verbs")
    wordnet.add_argument("--depth", type=int, default=2, help="levels below the synset (default 2)")
    wordnet.add_argument("--least", type=int, default=10, help="the fewest words that make a concept (default 10)")
    _add_settings(wordnet)
    for each in (importing, wordnet):
        each.add_argument("--out", type=Path, help="the project file to write (default: standard output)")
        each.add_argument("--into", metavar="PROJECT", help="add the concepts to a copy of this project")
        each.add_argument("--under", metavar="CONCEPT", help="the concept of that project to add them under")

    plot = command("plot", "draw a view, or the project's saved figures, into files")
    plot.add_argument("--view", choices=VIEWS, default="verdicts")
    _add_list(plot, "--concepts", help="the concepts to show")
    plot.add_argument("--select", dest="selection", help="the selected concept")
    _add_assignments(plot, "--option", "NAME=VALUE", help="one of the view's options")
    plot.add_argument(
        "--beside", help="the second panel: project:FILE, model:ID or product:euclidean (default: the control)"
    )
    plot.add_argument("--camera", type=_names, metavar="AZIMUTH,ELEVATION", help="in degrees")
    _add_list(plot, "--pin", help="points to label")
    plot.add_argument("--title")
    plot.add_argument("--width", help="in inches, or one-column or two-column (the default)")
    plot.add_argument("--height", help="in inches")
    plot.add_argument("--dpi", help="default 300")
    plot.add_argument(
        "--saved",
        nargs="?",
        const="pdf",
        choices=("png", "svg", "pdf", "csv"),
        help="draw every saved figure into the folder --out",
    )
    plot.add_argument("--out", type=Path, required=True, help="a .png, .svg or .pdf file, or .csv for the numbers")

    directions = command("directions", "score every source of a concept's direction on held-out words", json=True)
    directions.add_argument("--toward", "--concept", required=True, help="the concept")
    _add_sources(directions)

    steer = command("steer", "add a concept's direction to the model's state", json=True)
    steer.add_argument("--toward", required=True, help="the concept")
    steer.add_argument("--alpha", type=float, required=True, help="how far, of either sign")
    steer.add_argument("--prompt", required=True)
    steer.add_argument("--source", choices=SOURCES, help="default: contrast with --away, and otherwise lda")
    steer.add_argument("--held-out", action="store_true", help="fit on 70 percent of the words, and measure the others")
    steer.add_argument("--out", type=Path, help="also save the direction as safetensors")
    _add_sources(steer)

    sweep = command("sweep", "run projects × models × revisions × layers into HDF5 and CSV", file=False)
    sweep.add_argument("files", nargs="+", metavar="FILE", help=_FILE)
    _add_list(sweep, "--models", "--model", help="hub ids or folders")
    _add_list(sweep, "--revisions", "--revision", help="branches, tags or commits")
    _add_list(sweep, "--layers", "--layer", help="numbers, unembedding, all, or some (nine, evenly spaced)")
    sweep.add_argument(
        "--all-words", action="store_true", help="do not hold the comparison to the words that all spaces share"
    )
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    sweep.add_argument("--out", type=Path, required=True, help="the .h5 file; the .csv goes beside it")
    _add_reading(sweep)
    _add_settings(sweep, without=("model", "revision", "layer"))

    cache = command("cache", "list the cached models and their sizes", file=False, json=True)
    cache.add_argument("--remove", metavar="MODEL", help="remove this model's entries, or `all`")
    return top


def choices_from(flags: argparse.Namespace) -> Choices:
    where = tuple(flags.where)
    return Choices(
        flags.layout, tuple(flags.word), tuple(flags.category), where, flags.header, flags.sheet, flags.graph
    )


def settings_from(flags: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name in Settings.model_fields if (value := getattr(flags, name, None)) is not None}
    if given.get("layer") in ("none", "unembedding"):
        given["layer"] = None
    if "background" in given:
        given["background"] = read_word_list(given["background"])
    return given


def figure_from(flags: argparse.Namespace) -> Figure:
    given = {
        name: getattr(flags, name) for name in ("view", "concepts", "selection", "beside", "title", "height", "dpi")
    }
    given |= {"options": dict(flags.option), "pinned": flags.pin, "width": Figure.WIDTHS.get(flags.width, flags.width)}
    given["camera"] = flags.camera and dict(zip(("azimuth", "elevation"), flags.camera))
    try:
        return Figure.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"Bad flag --{explain(error)}.") from error
