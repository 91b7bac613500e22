"""The one place that runs a model: to read its states, to change them, and to apply its head."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..base.memory import remembered
from .model import Model

Tokens = Sequence[Sequence[int]] | Tensor
intervening = ContextVar("intervening", default=False)
"""Whether this thread is inside `applying`, as it is while text streams. Any other pass would get those changes too."""


class Intervention(NamedTuple):
    """A function of the states at a layer, as texts × positions × width. If it returns nothing, it only reads."""

    layer: int
    change: Callable[[Tensor], Tensor | None]
    positions: Any = slice(None)
    """An index into texts × positions: a slice of the texts, or a pair such as `np.s_[:, -1]`."""

    def applied(self, states: Tensor) -> Tensor:
        if (changed := self.change(states[self.positions])) is None:
            return states
        states = states.clone()
        states[self.positions] = changed.to(states.dtype)
        return states


class _Reached(Exception):
    """The last wanted layer has been read."""


def _stop(_: Tensor) -> None:
    raise _Reached


class _Skipped(torch.nn.Module):
    """Stands in for a block, and hands its input on in the form of the block's output."""

    def __init__(self, block: torch.nn.Module, extras: int | None) -> None:
        super().__init__()
        vars(self).update({name: value for name, value in vars(block).items() if not name.startswith("_")})
        self._extras = extras

    def forward(self, hidden_states: Tensor, *_: Any, **__: Any) -> Any:
        return hidden_states if self._extras is None else (hidden_states, *[None] * self._extras)


@remembered
def _extra_outputs(model: Model) -> list[int | None]:
    """How many values each block returns after its states, or None where it returns them bare."""
    extras: list[int | None] = []
    with model.lock, ExitStack() as hooks:
        for block in model.blocks:
            note = block.register_forward_hook(
                lambda _, __, output: extras.append(None if isinstance(output, Tensor) else len(output) - 1)
            )
            hooks.enter_context(note)
        run(model, [[0]])
    return extras


@contextmanager
def applying(model: Model, interventions: Sequence[Intervention], start: int = 0) -> Iterator[None]:
    """While this is open, every pass of the model has these interventions, and skips the blocks before `start`."""

    def before_block(intervention: Intervention, _: Any, args: tuple, named: dict) -> tuple[tuple, dict]:
        states = args[0] if args else named["hidden_states"]
        if model.stream is None:
            states = intervention.applied(states)
        else:
            streams = list(states)
            streams[model.stream] = intervention.applied(streams[model.stream])
            states = torch.stack(streams)
        return ((states, *args[1:]), named) if args else (args, {**named, "hidden_states": states})

    def after_body(intervention: Intervention, _: Any, __: tuple, output: Any) -> None:
        output.last_hidden_state = intervention.applied(output.last_hidden_state)

    with model.lock, ExitStack() as undo:
        undo.callback(intervening.reset, intervening.set(True))
        for layer, extras in enumerate(_extra_outputs(model)[:start] if start else ()):
            undo.callback(model.blocks.__setitem__, layer, model.blocks[layer])
            model.blocks[layer] = _Skipped(model.blocks[layer], extras)
        for intervention in interventions:
            if intervention.layer < model.layers:
                block = model.blocks[intervention.layer]
                hook = block.register_forward_pre_hook(partial(before_block, intervention), with_kwargs=True)
            else:
                hook = model.body.register_forward_hook(partial(after_body, intervention))
            undo.enter_context(hook)
        yield


def run(
    model: Model, ids: Tokens, interventions: Sequence[Intervention] = (), stop: int | None = None, start: int = 0,
    **inputs: Any,
) -> Any:  # fmt: skip
    """One pass without the head, which gives the body's output. With `stop` it ends at that layer, and gives nothing.

    The blocks before `start` are skipped, so an intervention there must supply the states.
    `inputs` go to the model as they are: `cache`, `use_cache`, `attention_mask`, `position_ids`.
    """
    ending = [] if stop is None else [Intervention(stop, _stop)]
    with applying(model, [*interventions, *ending], start), suppress(_Reached):
        return model.body(input_ids=torch.as_tensor(ids, device=model.device), **{"use_cache": False, **inputs})


def head(model: Model, states: Tensor, tokens: Tensor | None = None) -> Tensor:
    """The logits of final states, as … × tokens. With `tokens`, only those rows of the head are applied.

    The model's own code makes them, so its scaling and capping apply.
    """
    layer = model.module.get_output_embeddings()
    path = next(name for name, part in model.module.named_modules() if part is layer)
    rows = {} if tokens is None else {f"{path}.{name}": value[tokens] for name, value in layer.named_parameters()}
    inputs = {"input_ids": torch.zeros(1, 1, dtype=torch.long, device=model.device), "use_cache": False}

    def supply(_: Any, __: tuple, output: Any) -> None:
        output.last_hidden_state = states.reshape(1, -1, states.shape[-1]).to(output.last_hidden_state.dtype)

    with applying(model, (), start=model.layers), model.body.register_forward_hook(supply):
        logits = torch.func.functional_call(model.module, rows, kwargs=inputs, tie_weights=False).logits
    return logits.float().reshape(*states.shape[:-1], -1)
