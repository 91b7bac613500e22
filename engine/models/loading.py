"""The one place that loads a whole model."""

import threading
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from jinja2 import TemplateError

from ..base.errors import InputError, format_bytes
from ..base.exhaustion import is_out_of_memory
from ..base.settings import SpaceSpec
from ..base.task import Task
from .checkpoint import Checkpoint, layer_count, read_tokenizer
from .device import CPU
from .families import layer_widths, recipe_for
from .free_memory import free_memory
from .head import text_config
from .linear import use_onednn
from .locate import refuse_matrix, with_checkpoint
from .model import Model

_HEADROOM = 1.15
_FIXED_DATE = (
    "{% macro strftime_now(form) %}{{ form | replace('%Y', '2025') | replace('%m', '01') | replace('%d', '01') "
    "| replace('%b', 'Jan') | replace('%B', 'January') }}{% endmacro %}"
)
"""Some chat templates hold today's date, which would change every state from one day to the next."""
_loaded: dict[tuple[Path, str, int], Model] = {}
_loading = threading.Lock()


def _placement(checkpoint: Checkpoint, device: torch.device, task: Task) -> tuple[torch.device, torch.dtype]:
    """The quickest place that the model fits in, and the best precision that fits there."""
    count = checkpoint.parameter_count() * _HEADROOM
    for place in dict.fromkeys([device, CPU]):
        free = free_memory(place)
        if 2 * count > free:
            continue
        if place != device:
            task.on_notice(f"{checkpoint.model} does not fit in the memory of {device}, so it runs on the CPU.")
        if 4 * count <= free:
            return place, torch.float32
        task.on_notice(
            f"{checkpoint.model} runs in bfloat16 to fit in memory, so its states are good to about two digits."
        )
        return place, torch.bfloat16
    raise InputError(
        f"{checkpoint.model} needs {format_bytes(2 * count)} of memory, and {format_bytes(free)} is free. "
        "Use its unembedding, which needs no more than its one tensor, or a smaller model."
    )


def load_model(spec: SpaceSpec, device: torch.device, task: Task) -> Model:
    """The whole model, ready to run. Only the latest stays in memory."""
    refuse_matrix(spec)

    def load(checkpoint: Checkpoint, entry: Path, _: str | None) -> Model:
        while not _loading.acquire(timeout=0.1):
            task.check()
        try:
            if (key := (entry, device.type, device.index or 0)) not in _loaded:  # a tensor on `mps` says `mps:0`
                _loaded.clear()
                _loaded[key] = _load(checkpoint, device, task)
            return _loaded[key]
        finally:
            _loading.release()

    return with_checkpoint(spec, task, load)


def _load(checkpoint: Checkpoint, device: torch.device, task: Task) -> Model:
    task.report(f"Loading {checkpoint.model}")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    recipe = recipe_for(checkpoint.model, checkpoint.config)
    device, dtype = _placement(checkpoint, device, task)
    folder = checkpoint.whole()
    task.report(f"Loading {checkpoint.model}")
    # By default transformers downloads and runs kernels from the hub, and a config can name more. They are code.
    builtin = {"attn_implementation": "eager", "experts_implementation": "eager"}
    builtin_only = {**builtin, "use_kernels": False, "trust_remote_code": False}
    # The library fills a device from several threads, which Apple's do not allow. Their memory is the host's anyway.
    first = device if device.type == "cuda" else None
    try:
        module, report = recipe.loader.from_pretrained(
            folder, dtype=dtype, device_map=first, output_loading_info=True, **builtin_only, **recipe.options
        )
        tokenizer = read_tokenizer(folder)
    except (OSError, ValueError, KeyError, ImportError, AttributeError, RuntimeError, StrictDataclassError) as error:
        if is_out_of_memory(error):
            raise
        cause = str(error).strip().splitlines()[0][:200]
        raise InputError(f"transformers cannot load {checkpoint.model} ({cause}). Use its unembedding.") from error
    if missing := [name for name in report["missing_keys"] if "pooler" not in name]:
        raise InputError(
            f"{checkpoint.model} lacks weights such as {missing[0]}, which would be random. Get a whole copy."
        )
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    task.check()
    use_onednn((module.float() if dtype == torch.float32 else module).to(device).eval())
    chat = partial(_in_chat_template, tokenizer) if tokenizer.chat_template else None
    stated = text_config(checkpoint.config).get("bos_token_id")
    start = next((id for id in (tokenizer.bos_token_id, stated, tokenizer.eos_token_id) if id is not None), None)
    layers = layer_count(checkpoint)
    model = Model(checkpoint.model, module, tokenizer.backend_tokenizer, layers, recipe.causal, chat, start)
    layer_widths(model)  # refuses a family that cannot be read
    return model


def _in_chat_template(tokenizer: Any, messages: list[dict[str, str]]) -> str:
    template = _FIXED_DATE + tokenizer.get_chat_template()
    try:
        return tokenizer.apply_chat_template(
            messages, chat_template=template, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
    except TemplateError as error:
        raise InputError(f"The model's chat template refuses this conversation ({error}).") from error
