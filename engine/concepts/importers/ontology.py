"""Ontologies in the OBO format. A term with no term below it is a word."""

import io
import re
from pathlib import Path

from ...base import limits
from ...base.errors import InputError
from ...base.files import read_text
from .draft import Choices, Draft, Imported

_USED = re.compile(r"(?m)^[ \t]*(\[\w+\]|(?:id|name|is_a|is_obsolete):[^\r\n]*)")


def read_obo(path: Path, choices: Choices) -> Imported:
    import obonet

    # Definitions and cross-references are nine tenths of a file, and of the time that it takes to parse.
    lines = _USED.findall(read_text(path).replace("\r", "\n"))
    limits.check_limit(max(map(len, lines), default=0), 2 * limits.WORD_LENGTH, "characters in a line")
    stanzas = "".join(f"\n{line}\n" if line[0] == "[" else f"{line}\n" for line in lines)
    try:
        graph = obonet.read_obo(io.StringIO(f"ontology: any\n{stanzas}"), ignore_obsolete=False)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name} is not a valid OBO file. Check that every [Term] has an id.") from error
    names = {id: re.sub(r"\\(.)", r"\1", name) for id, name in graph.nodes(data="name") if name}
    obsolete = [id for id in names if graph.nodes[id].get("is_obsolete", "").lower() == "true"]
    draft = Draft(path.stem)
    draft.notes.append("Read as an ontology, by its is_a links. Other relations and synonyms are not used.")
    draft.leave_out("as obsolete", [names.pop(id) for id in obsolete])
    draft.leave_out("for having no name", (id for id in graph if not graph.nodes[id].get("name")))
    draft.add_tree(names, [(parent, child) for child, parent in graph.edges() if parent in names and child in names])
    imported = draft.finish()
    return imported.with_settings(examples="words") if imported.project.reads_texts else imported  # names, however long
