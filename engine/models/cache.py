"""The cache folder: one entry for each revision of each model."""

import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ..base.errors import InputError, explaining_os_errors
from ..base.files import write_text
from ..base.seeds import digest

_MARK = "model.txt"
HEAD_DOWNLOAD = "head.download"
"""The file in an entry that holds a downloaded head until it has been read."""
SPARE, SPARE_BYTES = "spare", 4_000_000_000
"""The folders of what is kept in case it is wanted, and the most that they all hold together."""


class CacheEntry(NamedTuple):
    model: str
    revision: str
    size: int
    folder: Path


def cache_root() -> Path:
    return Path(os.path.expanduser(os.environ.get("CONCEPTLENS_CACHE") or user_cache_path("conceptlens")))  # noqa: PTH111


def entry_folder(model: str, revision: str) -> Path:
    """The folder of a hub model at a commit, or of local weights with a fingerprint."""
    name = re.sub(r"[^\w.-]", "_", Path(model).name)[:40]  # at most 160 bytes
    folder = cache_root() / "v1" / f"{name}-{digest(model, revision)}"
    with explaining_os_errors(f"use the cache in {cache_root()} (CONCEPTLENS_CACHE moves it)"):
        if not (folder / _MARK).exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_text(folder / _MARK, f"{model}\n{revision}")
    return folder


def remember_ref(folder: Path, ref: str) -> None:
    """Note that a branch or tag led to this entry, so that the next start needs no network."""
    with explaining_os_errors(f"write to {folder}"):
        (folder / f"{digest(ref)}.ref").touch()


def find_entry(model: str, ref: str) -> CacheEntry | None:
    for entry in _entries():
        if entry.model == model and (entry.revision == ref or (entry.folder / f"{digest(ref)}.ref").exists()):
            return entry
    return None


def _entries() -> list[CacheEntry]:
    entries = []
    for mark in sorted((cache_root() / "v1").glob(f"*/{_MARK}")):
        with suppress(OSError):  # another process may be removing it
            model, _, revision = mark.read_text("utf-8", "replace").rpartition("\n")
            entries.append(CacheEntry(model, revision, 0, mark.parent))
    return entries


def cache_entries() -> list[CacheEntry]:
    """Every entry, with its size. That includes what abandoned downloads left in the Hugging Face cache."""
    entries, counted = [], set[Path]()
    for entry in _entries():
        files, size = {*entry.folder.rglob("*"), *_partial_downloads(entry.model)} - counted, 0
        counted |= files
        for path in files:
            with suppress(OSError):
                size += path.stat().st_size
        entries.append(entry._replace(size=size))
    return entries


def _partial_downloads(model: str) -> list[Path]:
    """The model's unfinished files. A killed program leaves them, and the hub's client never takes them up again."""
    from huggingface_hub.constants import HF_HUB_CACHE

    if Path(model).anchor:
        return []
    return list((Path(HF_HUB_CACHE) / f"models--{model.replace('/', '--')}" / "blobs").glob("*.incomplete"))


def remove_abandoned_downloads(model: str) -> None:
    """Delete the model's unfinished files. One that is under way holds the client's lock, and stays."""
    for path in _partial_downloads(model):
        lock = path.parents[2] / ".locks" / path.parents[1].name / f"{path.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, timeout=0):
            path.unlink()


def remove_entry(entry: CacheEntry) -> None:
    with explaining_os_errors(f"remove {entry.folder}"):
        try:
            with ExitStack() as locks:
                for lock in entry.folder.rglob("*.lock"):
                    locks.enter_context(FileLock(lock, timeout=0))
        except Timeout:
            raise InputError(f"{entry.model} is being read into the cache. Remove it when that ends.") from None
        # Windows cannot delete a file that is mapped. It cannot rename its folder either, so the entry stays whole.
        with TemporaryDirectory(dir=cache_root()) as doomed:
            try:
                entry.folder.rename(Path(doomed) / "entry")
            except PermissionError as error:
                raise InputError(
                    f"The files of {entry.model} are open, or not yours to remove. Close any ConceptLens that has "
                    "used it, then run `conceptlens cache --remove` with its name."
                ) from error
        remove_abandoned_downloads(entry.model)


def trim_spare_files() -> None:
    """Remove the least recently used, until the rest fit their budget."""
    files = []
    for path in (cache_root() / "v1").glob(f"*/*/{SPARE}/**/*.h5"):
        with suppress(OSError):
            files.append((path.stat(), path))
    total = 0
    for stat, path in sorted(files, key=lambda file: -file[0].st_mtime):
        if (total := total + stat.st_size) > SPARE_BYTES:
            with suppress(OSError):
                path.unlink()


def whole_models_on_disk() -> set[str]:
    """The models with weights in the Hugging Face cache."""
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = Path(HF_HUB_CACHE).glob("models--*/snapshots/*")
    return {
        snapshot.parents[1].name.removeprefix("models--").replace("--", "/")
        for snapshot in snapshots
        if any(snapshot.glob("*.safetensors")) or any(snapshot.glob("pytorch_model*.bin"))
    }


def models_on_disk() -> list[str]:
    """The models that are whole on disk, or have something in this cache."""
    cached = {entry.model for entry in _entries() if any(entry.folder.rglob("*.h5"))}
    return sorted(whole_models_on_disk() | cached, key=str.lower)
