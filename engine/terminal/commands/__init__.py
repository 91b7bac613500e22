"""One module a command. Its docstring is its help, `add_flags` its grammar, and `run` imports only what it uses."""

import argparse
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from ...base.errors import InputError
from ..flags import FILE, add_settings
from . import analyse, cache, directions, importing, plot, shape, steer, sweep, transfer, use, wordnet

COMMANDS = {
    "analyse": analyse,
    "import": importing,
    "wordnet": wordnet,
    "plot": plot,
    "directions": directions,
    "shape": shape,
    "use": use,
    "steer": steer,
    "transfer": transfer,
    "sweep": sweep,
    "cache": cache,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The flags, with the command's function as `run`. For the window, which is the default, that is None."""
    about = "See how far a language model represents a hierarchy of concepts. With no command, opens the window."
    top = _Parser(prog="conceptlens", description=about)
    top.add_argument("--version", action="version", version=version("conceptlens"))
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    window = commands.add_parser("window", help="Open the window on FILE, the last project, or an example.")
    window.add_argument("file", nargs="?", metavar="FILE", help=FILE)
    window.set_defaults(run=None)
    add_settings(window)
    for name, module in COMMANDS.items():
        aliases = ["analyze"] * (name == "analyse")
        module.add_flags(
            parser := commands.add_parser(name, help=module.__doc__, description=module.__doc__, aliases=aliases)
        )
        parser.set_defaults(run=module.run)
    joined = [] if arguments and arguments[0] in (*commands.choices, "-h", "--help", "--version") else ["window"]
    for argument in arguments:
        # argparse would take a value such as -1e-3 or -30,10 for a flag.
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-\.?\d", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return top.parse_args(joined)
