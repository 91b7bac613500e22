"""Jobs, run one after another here or side by side on a Dask cluster."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..base.errors import Cancelled, InputError
from ..base.task import Task


def connect(address: str | None) -> AbstractContextManager[Any]:
    """A Dask client, or with no address None."""
    if not address:
        return nullcontext()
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


def _attempt[Job](step: Callable[[Job, Task], bytes], job: Job, task: Task) -> bytes | str:
    """The result, or why there is none."""
    try:
        return step(job, task)
    except Cancelled:
        raise
    except Exception as error:  # one job must not end the others
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _attempt_on_a_worker[Job](step: Callable[[Job, Task], bytes], job: Job) -> tuple[bytes | str, list[str]]:
    notices: list[str] = []
    return _attempt(step, job, Task(on_notice=notices.append)), notices


def run_jobs[Job](
    step: Callable[[Job, Task], bytes], titles: Mapping[Job, str], client: Any, task: Task
) -> Iterator[tuple[Job, bytes | str]]:
    """Each job as it ends, with its result or the reason that it has none."""
    if client is None:
        for done, (job, title) in enumerate(titles.items()):
            task.report(message := f"Job {done + 1} of {len(titles)}, {title}", done, len(titles))
            yield job, _attempt(step, job, task.part(message, done, len(titles), True))
        return
    waiting = {client.submit(_attempt_on_a_worker, step, job, pure=False): job for job in titles}
    while waiting:
        task.report("Running on the cluster", len(titles) - len(waiting), len(titles))
        task.pause(0.05)  # Dask's own `wait` needs a default client, and that is the caller's to choose
        for future in [future for future in waiting if future.done()]:
            try:
                result, notices = future.result()
            except Exception as error:  # Dask gave up, as when a job kills every worker that tries it
                result, notices = f"{type(error).__name__}: {error}", []
            for notice in notices:
                task.on_notice(notice)
            yield waiting.pop(future), result
