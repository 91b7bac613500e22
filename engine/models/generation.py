"""Writing text with a model, while the runner changes its states."""

from collections.abc import Sequence

import torch

from .model import Model
from .runner import Intervention, Tokens, applying


def generate(model: Model, ids: Tokens, interventions: Sequence[Intervention], length: int) -> list[list[int]]:
    """Each text with its greedy continuation."""
    batch = torch.as_tensor(ids, device=model.device)
    options = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "max_new_tokens": length}
    with applying(model, interventions):
        return model.module.generate(input_ids=batch, attention_mask=torch.ones_like(batch), **options).tolist()
