"""List the cached models and their sizes."""

from argparse import ArgumentParser, Namespace

from ...base.errors import InputError, format_bytes
from ...base.files import user_path
from .. import output
from ..flags import add_json


def add_flags(parser: ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--remove", metavar="MODEL", help="remove this model's entries, or `all`")


def run(flags: Namespace) -> None:
    from ...models.cache import cache_entries, cache_root, remove_entry

    if flags.remove:
        names = (flags.remove, str(user_path(flags.remove).resolve()))
        doomed = [entry for entry in cache_entries() if flags.remove == "all" or entry.model in names]
        if not doomed and flags.remove != "all":
            raise InputError(f"{flags.remove} is not in the cache. `conceptlens cache` lists what is.")
        for entry in doomed:
            remove_entry(entry)
    entries = cache_entries()
    if flags.json:
        output.print_json([{**entry._asdict(), "folder": str(entry.folder)} for entry in entries])
        return
    output.print_table(
        ("model", "revision", "size"), [(e.model, e.revision[:12], format_bytes(e.size)) for e in entries]
    )
    print(f"\n{format_bytes(sum(entry.size for entry in entries))} in {cache_root()}")
