"""A model on the Hugging Face hub, of which only the needed bytes are downloaded."""

import io
import json
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import (
    HfApi,
    errors,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
    utils,
)
from huggingface_hub.utils._xet import abort_xet_session

from ..base.errors import Cancelled, InputError, explaining_os_errors, format_bytes
from ..base.task import Task
from .cache import HEAD_DOWNLOAD, entry_folder, remove_abandoned_downloads
from .checkpoint import Checkpoint

_ATTEMPTS = 5


@contextmanager
def _hub_errors(model: str) -> Iterator[None]:
    page = f"https://huggingface.co/{model}"
    try:
        try:
            yield
        except errors.LocalEntryNotFoundError as error:  # what a download raises for most of the hub's refusals
            raise error.__cause__ if isinstance(error.__cause__, errors.HfHubHTTPError) else error from None
    except errors.GatedRepoError as error:
        raise InputError(f"{model} is gated. Accept its licence at {page}, then run `hf auth login`.") from error
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{model} has no such revision. Its branches are listed at {page}.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status == 403:
            raise InputError(
                f"Access to {model} is denied (HTTP 403). Get access at {page}, then run `hf auth login` with a token "
                "that may read it. A fine-grained token needs the permission for gated repositories."
            ) from error
        if status in (401, 404):
            raise InputError(
                f"The model {model} was not found, or access to it was refused (HTTP {status}). Check the "
                f"spelling. If it is gated or private, get access at {page}, then run `hf auth login`."
            ) from error
        cause = "is limiting the rate of requests" if status == 429 else f"failed with HTTP {status}"
        raise InputError(f"The hub {cause} for {model}. Try again later.") from error
    except (httpx2.TransportError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise InputError(
            f"Cannot reach the hub to download {model} ({error or 'no answer'}). "
            "Check the network and try again, or choose a model that is on disk."
        ) from error
    except (errors.SafetensorsParsingError, errors.RemoteEntryNotFoundError) as error:
        raise InputError(f"The files of {model} on the hub are damaged. Choose another revision.") from error


class HubCheckpoint(Checkpoint):
    """A hub model's files at one commit, so that a push during the download cannot mix two models."""

    def __init__(self, model: str, ref: str, task: Task) -> None:
        task.report(f"Looking up {model}")
        with _hub_errors(model):
            self._info = HfApi().model_info(model, revision=ref, timeout=30)
        self.commit = str(self._info.sha)
        self._task = task
        self._header = lru_cache(self._fetch_header)
        super().__init__(model, entry_folder(model, self.commit))

    @cached_property
    def files(self) -> set[str]:
        return {sibling.rfilename for sibling in self._info.siblings or () if "/" not in sibling.rfilename}

    def _url(self, name: str) -> str:
        return hf_hub_url(self.model, name, revision=self.commit)

    def size(self, name: str) -> int:
        with _hub_errors(self.model):
            return get_hf_file_metadata(self._url(name), timeout=30, retry_on_errors=True).size or 0

    def _on_disk(self, name: str) -> Path | None:
        found = try_to_load_from_cache(self.model, name, revision=self.commit)
        return Path(found) if isinstance(found, str) else None

    def whole(self) -> Path:
        missing = sum(self.size(name) for name in set(self.weight_files.values()) if not self._on_disk(name))
        self._task.permit_download(f"The whole of {self.model}", missing)
        return super().whole()

    def path(self, name: str) -> Path:
        super().path(name)
        if found := self._on_disk(name):
            return found
        if name.endswith((".safetensors", ".bin")):
            self._task.permit_download(self.model, self.size(name))
        self._task.report(what := f"Downloading {name} of {self.model}", downloading=True)
        with explaining_os_errors(f"download {name} of {self.model}"), _hub_errors(self.model):
            remove_abandoned_downloads(self.model)
            return _download(self.model, name, self.commit, what, self._task)

    @contextmanager
    def _range(self, name: str, start: int, stop: int) -> Iterator[Iterator[bytes] | None]:
        """The bytes of part of a file, or None if the server would send it all."""
        headers = {**utils.build_hf_headers(), "Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
        with utils.http_stream_backoff("GET", self._url(name), headers=headers, timeout=60) as response:
            utils.hf_raise_for_status(response)
            yield response.iter_bytes() if response.status_code == 206 else None

    def _fetch_header(self, name: str) -> tuple[int, dict[str, Any]] | None:
        """Where a remote file's data start, and its tensors. None if the whole file must be used."""
        if name.endswith(".bin") or self._on_disk(name):
            return None
        with _hub_errors(self.model):
            with self._range(name, 0, 8) as pieces:
                if pieces is None:
                    return None
                start = 8 + int.from_bytes(b"".join(pieces), "little")
            return start, HfApi().parse_safetensors_file_metadata(self.model, name, revision=self.commit).tensors

    def _shapes(self, name: str) -> dict[str, tuple[int, ...]]:
        if header := self._header(name):
            return {key: tuple(tensor.shape) for key, tensor in header[1].items()}
        return super()._shapes(name)

    @property
    def download(self) -> Path:
        """The head alone, as a safetensors file of its own. A partial one is resumed."""
        return self.folder / HEAD_DOWNLOAD

    def _file_with(self, tensor: str) -> Path:
        name = self.weight_files[tensor]
        if not (header := self._header(name)):
            return self.path(name)
        info = header[1][tensor]
        first, last = (header[0] + offset for offset in info.data_offsets)
        entry = json.dumps({tensor: {"dtype": info.dtype, "shape": info.shape, "data_offsets": [0, last - first]}})
        encoded = entry.encode().ljust(len(entry) + -len(entry) % 8)
        prefix = len(encoded).to_bytes(8, "little") + encoded
        what = f"Downloading the unembedding of {self.model}"
        with explaining_os_errors(f"write to {self.folder}"), _hub_errors(self.model), self.download.open("ab") as file:
            if not len(prefix) <= file.tell() <= len(prefix) + last - first:
                file.truncate(0)
                file.seek(0)
                file.write(prefix)
            position, failures = first + file.tell() - len(prefix), 0
            self._task.permit_download(self.model, last - position)
            while position < last:
                began = position
                with self._range(name, position, last) as pieces:
                    if pieces is None:
                        return self.path(name)
                    try:
                        for piece in pieces:
                            position += file.write(piece[: last - position])
                            _report_bytes(self._task, what, position - first, last - first)
                    except httpx2.TransportError:
                        pass  # the next request takes up where this one was cut
                failures = 0 if position > began else failures + 1
                if failures == _ATTEMPTS:
                    raise httpx2.ReadError("the connection keeps being cut")
                self._task.pause(0.2 * failures)
        return self.download


def _download(model: str, name: str, commit: str, what: str, task: Task) -> Path:
    """Fetch a file into the Hugging Face cache, on a thread, since Xet gives control back only when it is done."""
    downloaded, bars = Future[str](), []

    class Bar(utils.tqdm):
        """Xet writes to disk long after it receives, and tells a bar with `update_transfer` of both."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})
            self.received = 0
            bars.append(self)

        def update(self, count: float | None = 1) -> None:
            self.n += count or 0
            if stopped.is_set() and threading.current_thread() is thread:
                raise Cancelled

        def update_transfer(self, count: int) -> None:
            self.received += count

        def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None:
            """The task shows the progress."""

    def download() -> None:
        try:
            downloaded.set_result(hf_hub_download(model, name, revision=commit, tqdm_class=Bar))
        except BaseException as error:
            downloaded.set_exception(error)

    stopped, thread = threading.Event(), threading.Thread(target=download, name="download", daemon=True)
    thread.start()
    try:
        while not wait([downloaded], timeout=0.1).done:
            task.check()
            for bar in bars[-1:]:
                _report_bytes(task, what, min(max(bar.n, bar.received), bar.total or 0), bar.total or 0)
    except BaseException:
        stopped.set()
        abort_xet_session()
        raise
    try:
        return Path(downloaded.result())
    except RuntimeError as error:  # Xet's own failures
        raise httpx2.ReadError(str(error)[:200]) from error


def _report_bytes(task: Task, what: str, done: float, total: float) -> None:
    task.report(f"{what}, {format_bytes(done)} of {format_bytes(total)}", done, total, downloading=True)
