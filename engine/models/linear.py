"""Linear layers through oneDNN, which on AMD's processors takes half the time of torch's default BLAS."""

import torch
from torch import Tensor

from ..geometry.linalg import onednn_linear, suits_onednn

_FEW_ROWS = range(7)
"""For so few, as in generating, the default BLAS is quicker if it is given the factors the other way round."""


class _Linear(torch.nn.Module):
    def __init__(self, original: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = original.weight, original.bias
        self.in_features, self.out_features = original.in_features, original.out_features

    def forward(self, input: Tensor) -> Tensor:
        if input.numel() // self.in_features not in _FEW_ROWS:
            if input.requires_grad:
                return torch.nn.functional.linear(input.to_mkldnn(), self.weight, self.bias).to_dense()
            return onednn_linear(input, self.weight, self.bias)
        output = (self.weight @ input.reshape(-1, self.in_features).T).T.contiguous()
        return (output if self.bias is None else output + self.bias).view(*input.shape[:-1], len(self.weight))


def use_onednn(module: torch.nn.Module) -> None:
    """Replace the plain float32 linear layers of a model on the CPU."""
    for name, part in list(module.named_modules()):
        if type(part) is torch.nn.Linear and suits_onednn(part.weight):
            module.set_submodule(name, _Linear(part))
