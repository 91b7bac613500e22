"""Search WordNet, or turn part of it into a project."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ...base.errors import InputError
from ...concepts.project import Project
from ...concepts.wordnet import wordnet
from .. import output
from ..flags import add_settings, settings_from
from .importing import add_destination, write_project


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("synset", help="a word to search for, a synset such as animal.n.01, or all-nouns or all-verbs")
    parser.add_argument("--depth", type=int, default=2, help="levels below the synset (default 2)")
    parser.add_argument("--least", type=int, default=10, help="the fewest words that make a concept (default 10)")
    add_settings(parser)
    add_destination(parser)


def run(flags: Namespace) -> None:
    project = Project().with_settings(**settings_from(flags))
    if flags.synset in ("all-nouns", "all-verbs"):
        from ...api.projects import whole_wordnet

        with output.shown_task() as task:
            write_project(flags, whole_wordnet(flags.synset[4], project.settings, flags.device, task))
    elif "." in flags.synset or flags.out:
        hierarchy = wordnet().subtree(flags.synset, flags.depth, flags.least)
        write_project(flags, replace(project, name=hierarchy[flags.synset].name, hierarchy=hierarchy))
    elif found := wordnet().search(flags.synset):
        output.print_table(
            ("synset", "words", "under", "lemmas"), [(s.name, s.size, s.parent, ", ".join(s.lemmas)) for s in found]
        )
    else:
        raise InputError(f"WordNet has no noun or verb “{flags.synset}”. Try its singular or infinitive.")
