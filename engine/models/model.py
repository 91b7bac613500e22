"""A loaded model, and where its layers are."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from ..base.errors import InputError


class Model:
    """Layer L is the input of block L, as `hidden_states[L]` is in transformers. The last is the final state."""

    def __init__(self, name: str, module: Any, tokenizer: Any, layers: int, causal: bool) -> None:
        self.name = name
        self.module = module
        self.tokenizer = tokenizer
        self.layers = layers
        self.causal = causal
        self.device = module.device
        self.lock = threading.RLock()
        """Hooks belong to the module, so only one pass may run at a time."""
        body = module.get_encoder() if module.config.is_encoder_decoder else module.base_model
        self.body = getattr(body, "language_model", body)
        stacks = [part for part in self.body.modules() if isinstance(part, torch.nn.ModuleList) and len(part) == layers]
        if not stacks:
            raise InputError(f"The layers of {name} could not be found. Use its unembedding, or another model.")
        self._blocks = stacks[0]

    @contextmanager
    def tapping(self, layer: int, tap: Callable[[Tensor], Tensor | None]) -> Iterator[None]:
        """Show `tap` the states at a layer. If it returns something, that replaces them."""

        def before_block(_: Any, args: tuple, named: dict) -> tuple[tuple, dict] | None:
            if (states := tap(args[0] if args else named["hidden_states"])) is None:
                return None
            return ((states, *args[1:]), named) if args else (args, {**named, "hidden_states": states})

        def after_body(_: Any, __: tuple, output: Any) -> Any:
            if (states := tap(output.last_hidden_state)) is not None:
                output.last_hidden_state = states
            return output

        with self.lock, torch.inference_mode():
            if layer < self.layers:
                hook = self._blocks[layer].register_forward_pre_hook(before_block, with_kwargs=True)
            else:
                hook = self.body.register_forward_hook(after_body)
            try:
                yield
            finally:
                hook.remove()
