"""Projects × models × revisions × layers, into one HDF5 file and a tidy CSV."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import h5py

from ..base.errors import InputError, NothingToShow, WouldReplace, explaining_os_errors
from ..base.files import write_bytes
from ..base.hdf5 import put, reading_hdf5, writing_hdf5
from ..base.outputs import note_written, output_path
from ..base.seeds import digest
from ..base.tables import records_to_csv
from ..base.task import Task
from ..concepts.figures import Figure
from ..concepts.project import Project
from ..measures.analysis import Analysis
from ..measures.comparison import UNEMBEDDING, analyse_layers, layers_named, model_name, usable_words
from ..measures.study import Study, files_read
from ..measures.views.results import Measured
from ..models.locate import hub_name, local_fingerprint, local_path
from ..spaces.opener import Opener
from .cluster import connect, run_jobs
from .results import FORMAT, write_analysis
from .summary import tidy_rows


@dataclass(frozen=True)
class Job:
    """One project on one revision of one model. All its layers come from one pass."""

    project: Project
    layers: tuple[str, ...]
    device: str
    opener_on: Callable[[str], Opener]
    figures: tuple[Figure, ...]
    """Views to measure in each space, with the function that follows."""
    measure_view: Callable[[Study, Figure], Measured]
    only: frozenset[str] | None = None

    @property
    def title(self) -> str:
        settings = self.project.settings
        return f"{self.project.name} on {model_name(settings.model, settings.revision)}"

    @property
    def subject(self) -> str:
        """A digest of what it analyses and how, in whichever space."""
        project = replace(self.project, figures=()).with_settings(model="any", layer=None)
        return digest(project.to_json(), version("conceptlens"))

    def key(self, step: str) -> str:
        files, settings = None, self.project.settings
        with suppress(InputError):  # a cluster's folders may not be visible from here
            files = local_fingerprint(settings.space)
        only = None if self.only is None else sorted(self.only)
        views = [figure.model_dump_json() for figure in self.figures]
        return f"{step}-{digest(self.subject, settings.model, settings.revision, self.layers, only, files, *views)}"


class SweepReport(NamedTuple):
    rows: list[dict[str, Any]]
    failures: list[str]
    resumed: int
    """Jobs that an earlier run had finished."""


class _Finished(NamedTuple):
    """A job's results, as a group of an HDF5 file."""

    file: Path
    group: str
    title: str
    subject: str
    only: frozenset[str] | None
    rows: list[dict[str, Any]]

    @classmethod
    def read(cls, file: Path, group: h5py.Group) -> "_Finished":
        only = frozenset(group["shared_words"].asstr()) if "shared_words" in group else None
        title, subject = group.attrs["description"], group.attrs.get("subject", "")
        return cls(file, group.name, title, subject, only, json.loads(group["rows"][()]))

    @property
    def spaces(self) -> set[tuple]:
        return {(row["project"], row["model"], row["revision"], row["layer"]) for row in self.rows}


def comparison_rows(analysis: Analysis) -> list[dict[str, Any]]:
    """The tidy table's rows, each with the space that it is from."""
    spec, space = analysis.project.space, analysis.space
    model, revision = (spec.model, None) if local_path(spec) else hub_name(spec)
    where = {"project": analysis.project.name, "model": model, "revision": revision, "commit": space.revision}
    return [{**where, "layer": space.layer, **row, "layers": space.layers} for row in tidy_rows(analysis)]


def _find_words(job: Job, task: Task) -> bytes:
    opener, layers = job.opener_on(job.device), layers_named(job.layers, job.project.space, task)
    return json.dumps(sorted(opener.run(lambda: usable_words(opener, job.project, layers, task), task))).encode()


def _analyse(job: Job, task: Task) -> bytes:
    """An HDF5 file as bytes, so that a worker needs no disk in common with the others."""
    opener, layers = job.opener_on(job.device), layers_named(job.layers, job.project.space, task)

    def work() -> bytes:
        data, rows = io.BytesIO(), []
        with h5py.File(data, "w") as file:
            file.attrs.update(description=job.title, subject=job.subject)
            for layer, analysis in zip(layers, analyse_layers(opener, job.project, layers, job.only, task)):
                group = file.create_group(UNEMBEDDING if layer is None else f"layer-{layer}")
                measured = list(_measured(job, layer, opener, task))
                write_analysis(group, analysis, task, whitener=False, measured=measured)
                rows += comparison_rows(analysis)
            put(file, "rows", json.dumps(rows), "The rows of the tidy table, as JSON.", str)
            if job.only is not None:
                put(file, "shared_words", sorted(job.only), "The words that it was held to.", str)
        return data.getvalue()

    return opener.run(work, task)


def _measured(job: Job, layer: int | None, opener: Opener, task: Task) -> Iterator[Measured]:
    """The job's views in one space. One with nothing to show is reported, and does not cost the job the others."""
    for figure in job.figures:
        try:
            yield job.measure_view(Study(job.project.with_settings(layer=layer), opener, task, job.only), figure)
        except NothingToShow as reason:
            space = UNEMBEDDING if layer is None else f"layer {layer}"
            task.on_notice(f"{job.title}, {space}, has no {figure.view} view: {reason}")


def run_sweep(
    groups: Sequence[Sequence[Job]], out: str | Path, shared_words: bool, scheduler: str | None, force: bool, task: Task
) -> SweepReport:
    """Run the jobs, a group for each project. Finished ones wait in a folder beside `out` until the sweep ends."""
    path, table, earlier = _outputs([job for group in groups for job in group], out, force)
    parts, failures, used = path.with_name(f"{path.name}.parts"), list[str](), list[Path]()

    def complete(step: Callable[[Job, Task], bytes], files: dict[Job, Path]) -> dict[Job, Path]:
        used.extend(files.values())
        for job, result in run_jobs(step, {job: job.title for job in files if not files[job].exists()}, client, task):
            if isinstance(result, str):
                failures.append(f"{job.title}: {result}")
            else:
                write_bytes(files[job], result)
        return {job: file for job, file in files.items() if file.exists()}

    def on_shared_words(group: Sequence[Job]) -> Iterator[Job]:
        """The jobs, held to the words that they share with each other and with the file's earlier jobs."""
        lists = [frozenset(json.loads(found[job].read_bytes())) for job in group if job in found]
        titles = {job.title for job in group if job in found}
        staying = (old for old in earlier.values() if old.subject == group[0].subject and old.title not in titles)
        lists += [old.only for old in staying if old.only is not None and not force]
        return (replace(job, only=frozenset.intersection(*lists)) for job in group if job in found)

    try:
        with connect(scheduler) as client:
            with explaining_os_errors(f"write {parts}"):
                parts.mkdir(exist_ok=True)
            compared = [group for group in groups if shared_words and _differ_in_words(group)]
            found = complete(_find_words, {job: parts / job.key("words") for group in compared for job in group})
            jobs = [job for group in groups for job in (on_shared_words(group) if group in compared else group)]
            keys = {job: job.key("job") for job in jobs}
            resumed = sum(key in earlier or (parts / key).exists() for key in keys.values())
            new = complete(_analyse, {job: parts / key for job, key in keys.items() if key not in earlier})
        finished = {
            key: earlier.get(key) or _read_part(new[job]) for job, key in keys.items() if key in earlier or job in new
        }
        if not finished:
            raise InputError(f"Every job failed, so nothing was written. {' '.join(failures[:3])}")
        finished |= {} if force else _staying(earlier, finished, path, failures)
        rows = _assemble(path, jobs[0].project, finished, failures)
        write_bytes(table, records_to_csv(rows))
        note_written(table)
        for part in [*used, *(parts / key for key in finished)]:
            part.unlink(missing_ok=True)
    finally:
        with suppress(OSError):
            parts.rmdir()  # unless it holds other finished work
    return SweepReport(rows, failures, resumed)


def _differ_in_words(group: Sequence[Job]) -> bool:
    return len(group) > 1 or (UNEMBEDDING in group[0].layers and len(group[0].layers) > 1)


def _outputs(jobs: Sequence[Job], out: str | Path, force: bool) -> tuple[Path, Path, dict[str, _Finished]]:
    """The HDF5 file, the table beside it, and the jobs that the file already holds."""
    if Path(out).suffix.lower() not in (".h5", ".hdf5"):
        raise InputError(f"A sweep is saved as HDF5. End the name “{out}” in .h5.")
    reading, earlier = [file for job in jobs for file in job.project.read_from], {}
    for job in jobs:
        with suppress(InputError):  # that job will fail, and say why
            reading += files_read(job.project)
    path, own_table = output_path(out, reading, force), None
    with suppress(OSError, KeyError), reading_hdf5(path) as file:
        earlier = {key: _Finished.read(path, group) for key, group in file["jobs"].items()}
        own_table = records_to_csv(json.loads(file["rows"][()]))
    return path, output_path(path.with_suffix(".csv"), reading, force, named=False, content=own_table), earlier


def _read_part(path: Path) -> _Finished:
    with reading_hdf5(path) as file:
        return _Finished.read(path, file["/"])


def _staying(
    earlier: dict[str, _Finished], finished: dict[str, _Finished], path: Path, failures: Sequence[str]
) -> dict[str, _Finished]:
    """The earlier jobs that this run has not done again. They stay, provided that they can share a table with it."""
    redone = set().union(*(job.spaces for job in finished.values()))
    staying = {key: old for key, old in earlier.items() if not old.spaces <= redone}
    for old in staying.values():
        beside = (job for job in finished.values() if job.rows and job.rows[0]["project"] == old.rows[0]["project"])
        if old.spaces & redone or any((job.subject, job.only) != (old.subject, old.only) for job in beside):
            reason = (
                f"{path} holds {old.title} with other words, settings or layers than this run's, which would be lost."
            )
            raise WouldReplace(" ".join([*(f"Failed: {failure}" for failure in failures[:3]), reason]))
    return staying


def _assemble(
    path: Path, project: Project, finished: dict[str, _Finished], failures: list[str]
) -> list[dict[str, Any]]:
    rows = [row for job in finished.values() for row in job.rows]
    with writing_hdf5(path) as file:
        file.attrs.update({"description": "A ConceptLens sweep", "format": FORMAT})
        jobs = file.create_group("jobs")
        jobs.attrs["description"] = "One group a job. In it, one group a space, laid out as a results file."
        for key, job in finished.items():
            with reading_hdf5(job.file) as source:
                file.copy(source[job.group], jobs, key)
        put(file, "project", project.to_json(), "The first project, as JSON.", str)
        put(file, "rows", json.dumps(rows), "The rows of the tidy table, as JSON.", str)
        put(file, "failures", failures, "Each job that failed, and why.", str)
    return rows
