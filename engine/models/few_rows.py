"""Linear layers for a few tokens at a time, as in steering or after an edit."""

import torch
from torch import Tensor

_FEW = range(2, 129)


class _Linear(torch.nn.Linear):
    """The same product with its factors swapped, which a CPU's BLAS does in half the time for so few rows."""

    def forward(self, input: Tensor) -> Tensor:
        if input.numel() // self.in_features not in _FEW:
            return super().forward(input)
        output = (self.weight @ input.reshape(-1, self.in_features).T).T.contiguous()
        return (output if self.bias is None else output + self.bias).view(*input.shape[:-1], self.out_features)


def tune_for_few_rows(module: torch.nn.Module) -> None:
    for part in module.modules():
        if type(part) is torch.nn.Linear and part.weight.dtype == torch.float32 and part.weight.device.type == "cpu":
            part.__class__ = _Linear
