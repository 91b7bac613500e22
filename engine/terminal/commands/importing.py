"""Turn any word list into a project."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...base.outputs import output_path
from ...concepts import edits, sources
from ...concepts.project import Project
from ..flags import add_out
from ..reading import add_file, project_from


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_destination(parser)


def add_destination(parser: ArgumentParser) -> None:
    add_out(parser, "the project file to write (default: standard output)")
    parser.add_argument("--into", metavar="PROJECT", help="add the concepts to a copy of this project")
    parser.add_argument("--under", metavar="CONCEPT", help="the concept of that project to add them under")


def write_project(flags: Namespace, project: Project) -> None:
    reading = project.also_read_from(flags.into, flags.background).read_from
    if flags.into:
        host = sources.load(flags.into).project
        under = host.hierarchy.find(flags.under) if flags.under else None
        project = replace(host, hierarchy=edits.graft(host.hierarchy, project.hierarchy, under))
    elif flags.under:
        raise InputError("--under names a concept of another project. Give that project with --into.")
    if not flags.out:
        sys.stdout.write(project.to_json())
    elif Path(flags.out).suffix.lower() != ".json":
        raise InputError(f"A project is JSON. End the name “{flags.out}” in .json.")
    else:
        project.save(output_path(flags.out, reading, force=True), flags.force)


def run(flags: Namespace) -> None:
    write_project(flags, project_from(flags))
