"""From what the user typed to a model's files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..base.errors import InputError
from ..base.files import fingerprint
from ..base.settings import SpaceSpec
from ..base.task import Task
from .cache import entry_folder, find_entry, remember_ref
from .checkpoint import Checkpoint, MissingFile
from .matrix_file import is_matrix, label_files


def local_path(spec: SpaceSpec) -> Path | None:
    with suppress(OSError, RuntimeError, ValueError):  # a name that no file could have, or an unknown user's home
        if (path := Path(spec.model).expanduser()).exists():
            return path.resolve()
    if Path(spec.model).anchor or spec.model.startswith((".", "~")) or spec.model.endswith((".npy", ".h5", ".hdf5")):
        raise InputError(f"There is no model at {spec.model}. Check the path, or give a hub id such as owner/name.")
    return None


def refuse_matrix(spec: SpaceSpec) -> None:
    if (path := local_path(spec)) and is_matrix(path):
        raise InputError(f"{path.name} is a plain matrix, which has no layers and cannot be run. Choose a model.")


def local_fingerprint(spec: SpaceSpec) -> str | None:
    """Changes when the files of a local model do."""
    if not (path := local_path(spec)):
        return None
    if is_matrix(path):
        return fingerprint([path, *label_files(path)])
    return Checkpoint(spec.model, path if path.is_dir() else path.parent).fingerprint()


def hub_name(spec: SpaceSpec) -> tuple[str, str]:
    """The id and the revision, also from `id@revision` or the address of a model's page."""
    model, _, ref = spec.model.strip().removeprefix("https://huggingface.co/").rstrip("/").partition("@")
    return model, spec.revision or ref or "main"


def with_checkpoint[T](spec: SpaceSpec, task: Task, use: Callable[[Checkpoint, Path, str | None], T]) -> T:
    """Call `use` with a checkpoint, its cache entry and its commit. The network is the last resort."""
    if path := local_path(spec):
        checkpoint = Checkpoint(spec.model, path if path.is_dir() else path.parent)
        return use(checkpoint, entry_folder(str(checkpoint.folder), checkpoint.fingerprint()), None)

    from huggingface_hub import errors, try_to_load_from_cache

    model, ref = hub_name(spec)
    known = find_entry(model, ref)
    pinned = known.revision if known else ref

    def use_commit(checkpoint: Checkpoint, commit: str) -> T:
        folder = entry_folder(model, commit)
        remember_ref(folder, ref)
        return use(checkpoint, folder, commit)

    try:
        config = try_to_load_from_cache(model, "config.json", revision=pinned)
    except errors.HFValidationError as error:
        raise InputError(f"“{model}” is not a folder, a file or a hub id such as owner/name.") from error
    if isinstance(config, str):
        snapshot = Path(config).parent
        try:
            return use_commit(Checkpoint(model, snapshot), snapshot.name)
        except MissingFile:
            pass
    from .hub import HubCheckpoint

    remote = HubCheckpoint(model, pinned, task)
    return use_commit(remote, remote.commit)
