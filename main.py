"""The entry point, and thin commands over the engine. Each imports only what it uses, so that it starts fast."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from conceptlens.engine.base.errors import InputError, format_bytes
from conceptlens.engine.concepts import edits, sources
from conceptlens.engine.concepts.project import Project
from conceptlens.engine.terminal.flags import COMMANDS, choices_from, figure_from, parser, settings_from

if TYPE_CHECKING:
    from conceptlens.engine.measures.directions.inputs import Inputs


def _project(flags: Namespace, file: str) -> Project:
    imported = sources.load(file, choices_from(flags))
    for note in imported.notes:
        print(note, file=sys.stderr)
    return imported.project.with_settings(**settings_from(flags))


def _refuse_to_replace(out: Path | None, *inputs: str) -> None:
    if out and out.exists() and any(Path(file).exists() and out.samefile(file) for file in inputs):
        raise InputError(f"{out} is the file being read. Give --out another name.")


def window(flags: Namespace) -> None:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform in ("win32", "darwin") or has_display:
        from conceptlens.gui.app import run_window

        run_window(flags.file, flags.device, settings_from(flags))
        return
    defaults = parser().parse_args(["analyse", "animals"])
    analyse(Namespace(**vars(defaults) | {name: value for name, value in vars(flags).items() if value is not None}))
    print("\nThere is no display, so the window did not open. To get it, run this on a desktop, or over `ssh -X`.")


def analyse(flags: Namespace) -> None:
    from conceptlens.engine.terminal import output

    project = _project(flags, flags.file)
    from conceptlens.engine import Session, methods_paragraph, to_json
    from conceptlens.engine.reports import results

    if flags.out:
        results.check_results_name(flags.out)
        _refuse_to_replace(flags.out, *[flags.file] * (flags.out.suffix not in sources.RESULTS_SUFFIXES))
    with output.shown_task() as task:
        analysis = Session(flags.device).analyse(project, task, words=bool(flags.words or flags.json or flags.out))
        if flags.out:
            results.save_results(analysis, flags.out, task)
    if flags.json:
        output.print_json({**to_json(analysis), "methods": methods_paragraph(analysis)})
        return
    output.print_analysis(analysis)
    if flags.words:
        output.print_words(analysis)
    if flags.methods:
        print(f"\n{methods_paragraph(analysis)}")


def _write_project(flags: Namespace, project: Project) -> None:
    if flags.into:
        host = sources.load(flags.into).project
        under = host.hierarchy.find(flags.under) if flags.under else None
        project = replace(host, hierarchy=edits.graft(host.hierarchy, project.hierarchy, under))
    elif flags.under:
        raise InputError("--under names a concept of another project. Give that project with --into.")
    if flags.out and flags.out.suffix.lower() != ".json":
        raise InputError(f"A project is JSON. End the name {flags.out.name} in .json.")
    if flags.out:
        project.save(flags.out)
    else:
        sys.stdout.write(project.to_json())


def import_list(flags: Namespace) -> None:
    _refuse_to_replace(flags.out, flags.file)
    _write_project(flags, _project(flags, flags.file))


def wordnet(flags: Namespace) -> None:
    from conceptlens.engine.concepts.wordnet import wordnet
    from conceptlens.engine.terminal import output

    project = Project().with_settings(**settings_from(flags))
    if flags.synset in ("all-nouns", "all-verbs"):
        from conceptlens.engine.api import whole_wordnet

        with output.shown_task() as task:
            _write_project(flags, whole_wordnet(flags.synset[4], project.settings, flags.device, task))
    elif "." in flags.synset or flags.out:
        hierarchy = wordnet().subtree(flags.synset, flags.depth, flags.least)
        _write_project(flags, replace(project, name=hierarchy[flags.synset].name, hierarchy=hierarchy))
    elif found := wordnet().search(flags.synset):
        output.print_table(
            ("synset", "words", "under", "lemmas"), [(s.name, s.size, s.parent, ", ".join(s.lemmas)) for s in found]
        )
    else:
        raise InputError(f"WordNet has no noun or verb “{flags.synset}”. Try its singular or infinitive.")


def plot(flags: Namespace) -> None:
    from conceptlens.engine.terminal import output

    project, figure = _project(flags, flags.file), figure_from(flags)
    _refuse_to_replace(flags.out, flags.file)
    from conceptlens.engine import Session
    from conceptlens.engine.scenes.export import draw_figure, draw_saved_figures

    with output.shown_task() as task:
        session = Session(flags.device)
        if flags.saved:
            lines = list(map(str, draw_saved_figures(session, project, flags.out, flags.saved, task)))
        else:
            lines = [draw_figure(session, project, figure, flags.out, task).sentence]
    print(*lines, sep="\n")


def _inputs(flags: Namespace) -> "Inputs":
    from conceptlens.engine.measures.directions.inputs import Inputs

    prompts = tuple(flags.toward_prompt), tuple(flags.away_prompt)
    return Inputs(None, flags.pairs, flags.section, *prompts, flags.vectors, flags.role)


def directions(flags: Namespace) -> None:
    from conceptlens.engine import score_directions
    from conceptlens.engine.terminal import output

    project = _project(flags, flags.file)
    with output.shown_task() as task:
        bench = score_directions(project, flags.toward, flags.away, _inputs(flags), device=flags.device, task=task)
    if flags.json:
        output.print_json(bench.to_json())
        return
    output.print_table(bench.COLUMNS, bench.rows().values())
    print(f"\n{bench.sentence()}")


def steer(flags: Namespace) -> None:
    from conceptlens.engine import api
    from conceptlens.engine.terminal import output

    project = _project(flags, flags.file)
    _refuse_to_replace(flags.out, flags.file, flags.vectors)
    with output.shown_task() as task:
        result = api.steer(
            project, flags.toward, flags.away, alpha=flags.alpha, prompt=flags.prompt, using=flags.source,
            inputs=_inputs(flags), held_out=flags.held_out, device=flags.device, task=task,
        )  # fmt: skip
    if flags.out:
        result.direction.save(flags.out)
    if flags.json:
        output.print_json({**result._asdict(), "direction": result.direction.source, "alpha": flags.alpha})
        return
    rows = [(name, change, result.random_logit_change[name]) for name, change in result.logit_change.items()]
    output.print_table(("concept", "logit change", "along a random direction"), rows)
    print("", *(f"{run}: {flags.prompt + text!r}" for run, text in result.continuations.items()), sep="\n")


def sweep(flags: Namespace) -> int:
    from conceptlens.engine.reports import sweeps
    from conceptlens.engine.terminal import output

    projects = [_project(flags, file) for file in flags.files]
    _refuse_to_replace(flags.out.with_suffix(".csv"), *flags.files)
    with output.shown_task() as task:
        report = sweeps.sweep(
            projects, flags.out, models=flags.models, revisions=flags.revisions, layers=flags.layers,
            shared_words=not flags.all_words, device=flags.device, scheduler=flags.scheduler, task=task,
        )  # fmt: skip
    for failure in report.failures:
        output.warn(f"Failed: {failure}")
    resumed = f" {report.resumed} finished earlier." if report.resumed else ""
    print(f"Wrote {len(report.rows):,} rows to {flags.out} and {flags.out.with_suffix('.csv')}.{resumed}")
    return 1 if report.failures else 0


def cache(flags: Namespace) -> None:
    from conceptlens.engine.models.cache import cache_entries, cache_root, remove_entry
    from conceptlens.engine.terminal import output

    if flags.remove:
        names = (flags.remove, str(Path(flags.remove).resolve()))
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


def main(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments = ["window", *arguments]
    commands = {
        "window": window, "analyse": analyse, "import": import_list, "wordnet": wordnet, "plot": plot,
        "directions": directions, "steer": steer, "sweep": sweep, "cache": cache,
    }  # fmt: skip
    try:
        flags = parser().parse_args(arguments)
        return commands[flags.command](flags) or 0
    except InputError as error:
        print(f"conceptlens: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def run() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(700_000, 50, 50)  # otherwise a quarter of torch's import goes on finding no garbage
    if Path("/sys/kernel/mm/transparent_hugepage").is_dir():
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch's switch; it halves the time in page faults
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        status = 1
    sys.stderr.flush()
    # Every file is closed by now. A normal exit would spend half a second unloading torch, and would
    # abort if a cancelled thread were still inside it.
    os._exit(status)


if __name__ == "__main__":
    run()
