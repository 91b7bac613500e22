"""A model's unembedding, or a plain matrix, read into the cache with its whitening and opened from there."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..base.errors import InputError
from ..base.settings import SpaceSpec
from ..base.task import Task
from ..models import matrix_file
from ..models.cache import HEAD_DOWNLOAD, entry_folder, find_entry
from ..models.checkpoint import Checkpoint, StoredMatrix, layer_count
from ..models.locate import hub_name, local_fingerprint, local_path, with_checkpoint
from ..models.tokenizer import WordTokenizer
from . import store
from .lexicon import Lexicon, TokenizerLexicon
from .space import SpaceInfo
from .vocabulary import VocabularySpace
from .whitening import CHUNK_ROWS, Whitening, fit_whitening

_FILE = "unembedding.h5"


def open_unembedding(spec: SpaceSpec, device: torch.device, task: Task) -> VocabularySpace:
    tokenizer: WordTokenizer | None = None

    def opened(arrays: store.Arrays, folder: Path, commit: str | None) -> VocabularySpace:
        model = hub_name(spec)[0] if commit else spec.model
        labels = store.unpack(arrays["labels"])
        lexicon = Lexicon(labels)
        if "tokenizer" in arrays:
            lexicon = TokenizerLexicon(tokenizer or WordTokenizer(model, arrays["tokenizer"].tobytes, {}), labels)
        whitening, rows = Whitening.from_arrays(arrays, device), store.to_tensor(arrays["rows"])
        layers, weight_bytes = arrays["model"].tolist() if "model" in arrays else (0, 0)
        info = SpaceInfo(
            model, commit, None, layers, len(rows), rows.shape[1], whitening.rank, str(device), weight_bytes
        )
        return VocabularySpace(info, rows, lexicon, whitening, folder)

    def from_checkpoint(checkpoint: Checkpoint, folder: Path, commit: str | None) -> VocabularySpace:
        def build(out: store.Writer) -> None:
            nonlocal tokenizer
            checkpoint.head_name  # noqa: B018  (refuse a wrong model before anything large is fetched)
            tokenizer = checkpoint.tokenizer()
            _write_checkpoint(out, checkpoint, tokenizer, device, task)

        arrays = store.cached(folder / _FILE, build, task)
        (folder / HEAD_DOWNLOAD).unlink(missing_ok=True)
        return opened(arrays, folder, commit)

    task.report(f"Opening {spec.model}")
    path = local_path(spec)
    if path and matrix_file.is_matrix(path):
        folder = entry_folder(str(path), str(local_fingerprint(spec)))
        arrays = store.cached(
            folder / _FILE, lambda out: _write(out, *matrix_file.read_matrix(path, task), device, task), task
        )
        return opened(arrays, folder, None)
    if not path and (entry := find_entry(*hub_name(spec))) and (found := store.read_arrays(entry.folder / _FILE)):
        return opened(found, entry.folder, entry.revision)
    return with_checkpoint(spec, task, from_checkpoint)


def _write_checkpoint(
    out: store.Writer, checkpoint: Checkpoint, tokenizer: WordTokenizer, device: torch.device, task: Task
) -> None:
    head = checkpoint.head()
    tokens = tokenizer.size
    # Extra rows are padding, and added tokens (an image's, say) need no row. More than that is a mismatch.
    too_few = head.length < tokens and head.length not in tokenizer.added
    if too_few or head.length > tokens + max(2048, tokens // 10):
        raise InputError(
            f"{checkpoint.model} has {head.length:,} rows, but its tokenizer has {tokens:,} tokens. "
            "Put the model's own tokenizer beside the weights."
        )
    _write(out, head, tokenizer.labels(min(tokens, head.length)), device, task)
    definition = np.frombuffer(tokenizer.definition(), np.uint8)
    out.add({"tokenizer": definition, "model": np.array([layer_count(checkpoint), checkpoint.weight_bytes()])})


def _write(out: store.Writer, matrix: StoredMatrix, labels: list[str], device: torch.device, task: Task) -> None:
    """Write the rows, their whitening and the labels. Rows past the labels are padding, and are left out."""
    count, written = len(labels), 0

    def read_and_keep(start: int, stop: int) -> Tensor:
        nonlocal written
        rows = matrix.read(start, stop)
        if rows.dtype not in (torch.float16, torch.bfloat16):
            rows = rows.float()
        if start == written and stop == min(start + CHUNK_ROWS, count):
            out.put_rows("rows", count, start, store.to_array(rows))
            written = stop
        return rows

    out.add(fit_whitening(read_and_keep, count, device, task).arrays())
    out.add({"labels": store.pack(labels)})
