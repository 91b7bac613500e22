"""Projects × models × revisions × layers, into one HDF5 file and a tidy CSV."""

import io
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import h5py

from ..api import shared_session
from ..base.errors import Cancelled, InputError, explaining_os_errors
from ..base.files import replacing
from ..base.hdf5 import reading_hdf5, writing_hdf5
from ..base.seeds import digest
from ..base.tables import write_records
from ..base.task import Task
from ..concepts.project import Project
from ..measures.comparison import UNEMBEDDING, analyse_layers, comparison_rows, layers_named, model_name, usable_words
from ..models.locate import local_fingerprint
from .results import FORMAT, put, write_analysis


@dataclass(frozen=True)
class Job:
    """One project on one revision of one model. All its layers come from one pass."""

    project: Project
    layers: tuple[str, ...]
    device: str
    only: frozenset[str] | None = None

    @property
    def title(self) -> str:
        settings = self.project.settings
        return f"{self.project.name} on {model_name(settings.model, settings.revision)}"

    def key(self, step: str) -> str:
        files = None
        with suppress(InputError):  # a cluster's folders may not be visible from here
            files = local_fingerprint(self.project.settings.space)
        return f"{step}-{digest(self.project.to_json(), self.layers, self.only and sorted(self.only), files)}"


class SweepReport(NamedTuple):
    rows: list[dict[str, Any]]
    failures: list[str]
    resumed: int
    """Jobs that an earlier run had finished."""


def _find_words(job: Job, task: Task) -> bytes:
    session, layers = shared_session(job.device), layers_named(job.layers, job.project.settings.space, task)
    return json.dumps(sorted(session.run(lambda: usable_words(session, job.project, layers, task), task))).encode()


def _analyse(job: Job, task: Task) -> bytes:
    """An HDF5 file as bytes, so that a worker needs no disk in common with the others."""
    session, layers = shared_session(job.device), layers_named(job.layers, job.project.settings.space, task)

    def work() -> bytes:
        data, rows = io.BytesIO(), []
        with h5py.File(data, "w") as file:
            for layer, analysis in zip(layers, analyse_layers(session, job.project, layers, job.only, task)):
                group = file.create_group(UNEMBEDDING if layer is None else f"layer-{layer}")
                write_analysis(group, analysis, task, whitener=False)
                rows += comparison_rows(analysis)
            put(file, "rows", json.dumps(rows), "The rows of the tidy table, as JSON.", str)
        return data.getvalue()

    return session.run(work, task)


Step = Callable[[Job, Task], bytes]


def _attempt(step: Step, job: Job, task: Task | None = None) -> bytes | str:
    """The result, or why there is none."""
    try:
        return step(job, task or Task())
    except Cancelled:
        raise
    except Exception as error:  # one job must not end the sweep
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. In the ConceptLens folder, run: pip install '.[cluster]'") from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, and that it is running."
        ) from error


def _run(step: Step, jobs: Sequence[Job], client: Any, task: Task) -> Iterator[tuple[Job, bytes | str]]:
    if client is None:
        for done, job in enumerate(jobs):
            yield (
                job,
                _attempt(
                    step, job, task.part(f"Job {done + 1} of {len(jobs)}, {job.title}", done, len(jobs), detail=True)
                ),
            )
        return
    from distributed import wait

    waiting = {client.submit(_attempt, step, job, pure=False): job for job in jobs}
    while waiting:
        task.report("Running on the cluster", len(jobs) - len(waiting), len(jobs))
        with suppress(TimeoutError):
            wait(list(waiting), timeout=0.5, return_when="FIRST_COMPLETED")
        for future in [future for future in waiting if future.done()]:
            try:
                result = future.result()
            except Exception as error:  # Dask gave up, as when a job kills every worker that tries it
                result = f"{type(error).__name__}: {error}"
            yield waiting.pop(future), result


def sweep(
    projects: Sequence[Project],
    out: str | Path,
    *,
    models: Sequence[str] = (),
    revisions: Sequence[str] = (),
    layers: Sequence[str | int] = (),
    shared_words: bool = True,
    device: str = "auto",
    scheduler: str | None = None,
    task: Task | None = None,
) -> SweepReport:
    """What is not given is the project's own. Run it again to resume, or to retry the jobs that failed."""
    path, task = Path(out), task or Task()
    if path.suffix.lower() not in (".h5", ".hdf5"):
        raise InputError(f"A sweep is saved as HDF5. End the name {path.name} in .h5.")
    groups = []
    for number, project in enumerate(projects):
        if project.name in [earlier.name for earlier in projects[:number]]:
            project = replace(project, name=f"{project.name} ({number + 1})")
        own = project.settings
        named = tuple(map(str, layers)) or (UNEMBEDDING if own.layer is None else str(own.layer),)
        variants = [project.with_settings(model=model) for model in dict.fromkeys(models or [own.model])]
        variants = [
            each.with_settings(revision=r or each.settings.revision)
            for each in variants
            for r in dict.fromkeys(revisions or [""])
        ]
        groups.append([Job(each, named, device) for each in variants])

    parts = path.with_name(f"{path.name}.parts")
    with explaining_os_errors(f"write {parts}"):
        parts.mkdir(exist_ok=True)
    _recover_finished(path, parts)
    failures: list[str] = []
    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler)) if scheduler else None

        def complete(step: Step, name: str, jobs: Sequence[Job]) -> dict[Job, Path]:
            files = {job: parts / job.key(name) for job in jobs}
            for job, result in _run(step, [job for job in jobs if not files[job].exists()], client, task):
                if isinstance(result, str):
                    failures.append(f"{job.title}: {result}")
                else:
                    with replacing(files[job]) as partial:
                        partial.write_bytes(result)
            return {job: file for job, file in files.items() if file.exists()}

        jobs = [job for group in groups for job in group]
        if shared_words:
            compared = [
                group
                for group in groups
                if len(group) > 1 or (UNEMBEDDING in group[0].layers and len(group[0].layers) > 1)
            ]
            found = complete(_find_words, "words", [job for group in compared for job in group])
            jobs = [job for group in groups if group not in compared for job in group]
            for group in ([job for job in group if job in found] for group in compared):
                sets = [frozenset(json.loads(found[job].read_bytes())) for job in group]
                jobs += [replace(job, only=frozenset.intersection(*sets)) for job in group]
        resumed = sum((parts / job.key("job")).exists() for job in jobs)
        finished = complete(_analyse, "job", jobs)
    if not finished:
        shutil.rmtree(parts, ignore_errors=True)
        raise InputError(f"Every job failed, so nothing was written. {' '.join(failures[:3])}")
    rows = _assemble(path, finished, failures)
    shutil.rmtree(parts, ignore_errors=True)
    return SweepReport(rows, failures, resumed)


def _recover_finished(path: Path, parts: Path) -> None:
    """The jobs in an earlier output need not run again."""
    with suppress(OSError, KeyError), reading_hdf5(path) as file:
        for key, job in file["jobs"].items():
            if key.replace("-", "").isalnum():
                with writing_hdf5(parts / key) as part:
                    for name in job:
                        file.copy(job[name], part, name)


def _assemble(path: Path, finished: dict[Job, Path], failures: list[str]) -> list[dict[str, Any]]:
    rows = []
    with writing_hdf5(path) as file:
        file.attrs.update({"description": "A ConceptLens sweep", "format": FORMAT})
        jobs = file.create_group("jobs")
        jobs.attrs["description"] = "One group a job. In it, one group a space, laid out as a results file."
        for job, part in finished.items():
            with reading_hdf5(part) as source:
                file.copy(source["/"], jobs, part.name)
                rows += json.loads(source["rows"][()])
            jobs[part.name].attrs["description"] = job.title
        put(file, "project", next(iter(finished)).project.to_json(), "The first project, as JSON.", str)
        put(file, "rows", json.dumps(rows), "The rows of the tidy table, as JSON.", str)
        put(file, "failures", failures, "Each job that failed, and why.", str)
    write_records(path.with_suffix(".csv"), rows)
    return rows


def read_sweep(path: Path) -> list[dict[str, Any]]:
    try:
        with reading_hdf5(path) as file:
            return json.loads(file["rows"][()])
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is not a sweep's HDF5 file. Make one with `conceptlens sweep`.") from error
