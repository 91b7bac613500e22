"""A loaded model, and where its layers are."""

import threading
from collections.abc import Callable
from typing import Any

import torch

from ..base.errors import InputError
from ..base.memory import Owner


class Model(Owner):
    """Layer L is the input of block L, as `hidden_states[L]` is in transformers. The last is the final state."""

    def __init__(
        self, name: str, module: Any, tokenizer: Any, layers: int, causal: bool,
        chat: Callable[[list[dict[str, str]]], str] | None = None, start_token: int | None = None,
    ) -> None:  # fmt: skip
        self.name = name
        self.module = module.requires_grad_(False)
        self.tokenizer = tokenizer
        self.layers = layers
        self.causal = causal
        self.chat = chat
        """For a chat model: messages to the text in its template, up to where the reply starts."""
        self.start_token = start_token
        self.device = module.device
        self.lock = threading.RLock()
        """Hooks belong to the module, so only one pass may run at a time."""
        text = module.get_encoder() if module.config.is_encoder_decoder else module.base_model
        text = getattr(text, "language_model", getattr(text, "text_model", text))
        stacks = [part for part in text.modules() if isinstance(part, torch.nn.ModuleList) and len(part) == layers]
        if not stacks:
            raise self.refusal("its blocks could not be found")
        self.blocks = stacks[0]
        whole = (part for part in text.modules() if hasattr(part, "get_input_embeddings"))
        self.body: Any = [part for part in whole if any(inner is self.blocks for inner in part.modules())][-1]
        """The innermost model around the blocks: no head, and no other modality."""
        self.stream: int | None = getattr(self.body.config, "altup_active_idx", None)
        """Gemma 3n hands several streams from block to block. This is the one that they compute on."""

    def refusal(self, reason: str) -> InputError:
        family = self.module.config.model_type
        return InputError(f"{self.name}, of the family “{family}”, cannot be run: {reason}. Use its unembedding.")
