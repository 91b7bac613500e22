"""A model that predicts the next token, for whatever changes its states and watches the result."""

import torch

from ..base.errors import InputError
from ..base.settings import SpaceSpec
from ..base.task import Task
from .families import recipe_for
from .loading import load_model
from .locate import refuse_matrix, with_checkpoint
from .model import Model


def load_causal_model(spec: SpaceSpec, device: torch.device, task: Task, purpose: str) -> Model:
    """A loaded causal model. Any other is refused from its config, before its weights are downloaded."""
    refuse_matrix(spec)
    if not with_checkpoint(spec, task, lambda checkpoint, *_: recipe_for(checkpoint.model, checkpoint.config).causal):
        raise InputError(f"{spec.model} does not predict a next token. {purpose} needs a causal language model.")
    return load_model(spec, device, task)
