"""A model's files, in a folder. `hub.py` offers the same for files that are not here yet."""

import json
import math
import pickle
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ..base.errors import InputError, explaining_os_errors
from ..base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ..base.files import fingerprint
from .head import check_adapter, find_head, text_config
from .tokenizer import WordTokenizer

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")
_VOCABULARIES = ("vocab.json", "vocab.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "tekken.json")
_TOKENIZER_EXTRAS = (
    "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt", "chat_template.jinja",
)  # fmt: skip


class MissingFile(InputError):
    """A download of the model may yet supply it."""


class StoredMatrix(NamedTuple):
    length: int
    read: Callable[[int, int], Tensor]


class Checkpoint:
    def __init__(self, model: str, folder: Path) -> None:
        self.model = model
        self.folder = folder
        self.shapes = lru_cache(self._shapes)

    @cached_property
    def files(self) -> set[str]:
        with explaining_os_errors(f"read {self.folder}"):
            return {path.name for path in self.folder.iterdir() if path.is_file()}

    def fingerprint(self) -> str:
        known = {"config.json", "adapter_config.json", "tokenizer.json", *_WEIGHTS, *_VOCABULARIES, *_TOKENIZER_EXTRAS}
        return fingerprint([self.folder / n for n in self.files if n in known or n.endswith((".safetensors", ".bin"))])

    def path(self, name: str) -> Path:
        if name not in self.files:
            raise MissingFile(f"{self.model} has no {name}. Choose a complete model, as transformers saves it.")
        return self.folder / name

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            with explaining_os_errors(f"read {name} of {self.model}"):
                yield
        except pickle.UnpicklingError as error:
            raise InputError(
                f"{name} of {self.model} is not plain weights, or has the format from before torch 1.6, which cannot "
                "be read safely. If you trust it, convert it to safetensors."
            ) from error
        except (SafetensorError, ValueError, RuntimeError, EOFError, MemoryError) as error:
            if is_out_of_memory(error):
                raise InputError(OUT_OF_MEMORY) from error
            cause = str(error).splitlines()[0][:120] if str(error) else "it ends early"
            raise InputError(f"{name} of {self.model} is damaged or cut short ({cause}). Get a fresh copy.") from error

    def json(self, name: str) -> dict[str, Any]:
        path = self.path(name)
        with self._reading(name):
            content = json.loads(path.read_bytes())
            if not isinstance(content, dict):
                raise ValueError("it is not a JSON object")
        return content

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.json("config.json")

    @cached_property
    def weight_files(self) -> dict[str, str]:
        """The file that holds each tensor."""
        loose = sorted(name for name in self.files if name.endswith(".safetensors") and "adapter" not in name)
        first = next((name for name in _WEIGHTS if name in self.files), loose[0] if len(loose) == 1 else None)
        if "adapter_config.json" in self.files:
            check_adapter(self.model, self.json("adapter_config.json"), first is not None)
        if first is None:
            raise MissingFile(f"{self.model} has no weights as safetensors or pytorch_model.bin. Choose another.")
        if first.endswith(".json"):
            return dict(self.json(first).get("weight_map") or {})
        return dict.fromkeys(self.shapes(first), first)

    def _load_bin(self, name: str) -> dict[str, Tensor]:
        path = self.path(name)
        with self._reading(name):
            # One that is no zip file is old or cut short. Unmapped, torch says which.
            state = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
            if not isinstance(state, dict):
                raise ValueError("it holds no named tensors")
        return {key: value for key, value in state.items() if isinstance(value, Tensor)}

    def _shapes(self, name: str) -> dict[str, tuple[int, ...]]:
        if name.endswith(".bin"):
            return {key: tuple(tensor.shape) for key, tensor in self._load_bin(name).items()}
        path = self.path(name)
        with self._reading(name), safe_open(path, "pt") as file:
            return {key: tuple(file.get_slice(key).get_shape()) for key in file.keys()}  # noqa: SIM118

    def _shape(self, tensor: str) -> tuple[int, ...]:
        return self.shapes(self.weight_files[tensor]).get(tensor, ())

    @cached_property
    def head_name(self) -> str:
        names = self.weight_files
        return find_head(self.model, self.config, names, self._shape)

    def size(self, name: str) -> int:
        path = self.folder / name
        return path.stat().st_size if path.exists() else 0

    def weight_bytes(self) -> int:
        index = next((name for name in _WEIGHTS if name in self.files), "")
        stated = self.json(index).get("metadata", {}).get("total_size") if index.endswith(".json") else None
        return int(stated or sum(map(self.size, set(self.weight_files.values()))))

    def parameter_count(self) -> int:
        """The number of weights. MXFP4 keeps two in each element of its blocks."""
        shapes = (item for file in set(self.weight_files.values()) for item in self.shapes(file).items())
        return sum(math.prod(shape) * (2 if name.endswith("_blocks") else 1) for name, shape in shapes)

    def whole(self) -> Path:
        """A folder with everything that transformers needs to load the model."""
        paths = [self.path(name) for name in self._model_files()]
        return paths[0].parent

    def _require_tokenizer(self) -> None:
        if self.files.isdisjoint(("tokenizer.json", *_VOCABULARIES)):
            raise MissingFile(f"{self.model} has no tokenizer files. Save the tokenizer beside the weights.")

    def _model_files(self) -> list[str]:
        self._require_tokenizer()
        small = {"tokenizer.json", *_VOCABULARIES, *_TOKENIZER_EXTRAS, *(n for n in _WEIGHTS if n.endswith(".json"))}
        return ["config.json", *sorted(self.files & small), *sorted(set(self.weight_files.values()))]

    def _file_with(self, tensor: str) -> Path:
        return self.path(self.weight_files[tensor])

    def head(self) -> StoredMatrix:
        name, file = self.head_name, self.weight_files[self.head_name]
        path = self._file_with(name)
        whole = self._load_bin(file)[name].detach() if file.endswith(".bin") else None

        def read(start: int, stop: int) -> Tensor:
            if whole is not None:
                return whole[start:stop]
            # Opened anew for each chunk, so that the pages already read do not stay mapped.
            with self._reading(file), safe_open(path, "pt") as opened:
                return opened.get_slice(name)[start:stop]

        if not read(0, 1).is_floating_point():
            raise InputError(f"The head of {self.model} is quantised to integers. Choose the original model.")
        return StoredMatrix(self._shape(name)[0], read)

    def tokenizer(self) -> WordTokenizer:
        """Its tokenizer, read with the tokenizers library where possible: importing transformers takes seconds."""
        self._require_tokenizer()
        settings = self.json("tokenizer_config.json") if "tokenizer_config.json" in self.files else {}
        if "tokenizer.json" in self.files:
            wanted = ["tokenizer.json"]
        else:
            wanted = sorted(self.files.intersection(("config.json", *_VOCABULARIES, *_TOKENIZER_EXTRAS)))
        paths = [self.path(name) for name in wanted]

        def read() -> bytes:
            try:
                if wanted == ["tokenizer.json"]:
                    return paths[0].read_bytes()
                return read_tokenizer(paths[0].parent).backend_tokenizer.to_str().encode()
            except Exception as error:  # transformers passes on whatever its converters raise
                if is_out_of_memory(error):
                    raise InputError(OUT_OF_MEMORY) from error
                raise InputError(
                    f"The tokenizer of {self.model} cannot be read ({error}). Get a fresh copy."
                ) from error

        with self._reading("tokenizer_config.json"):
            listed = settings.get("added_tokens_decoder", {}).items()
            added = {int(id): (token["content"], token.get("special", False)) for id, token in listed}
        return WordTokenizer(self.model, read, added)


def _stated(checkpoint: Checkpoint, *keys: str) -> int:
    config = text_config(checkpoint.config)
    return next((config[key] for key in keys if isinstance(config.get(key), int)), 0)


def layer_count(checkpoint: Checkpoint) -> int:
    listed = len(text_config(checkpoint.config).get("layers_block_type") or ())
    return _stated(checkpoint, "num_hidden_layers", "n_layer", "num_layers", "n_layers", "encoder_layers") or listed


def state_width(checkpoint: Checkpoint) -> int:
    return _stated(checkpoint, "hidden_size", "n_embd", "d_model", "dim")


def read_tokenizer(folder: Path) -> Any:
    """transformers' tokenizer, always on the tokenizers library, even where Mistral's own is installed."""
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False, mistral_format=False)
