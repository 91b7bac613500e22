"""Linear layers through oneDNN, which on AMD's processors takes half the time of torch's default BLAS."""

import torch
from torch import Tensor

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
            # The operator that torch.compile uses. It needs no copy of its input or output, but has no gradient.
            return torch.ops.mkldnn._linear_pointwise(input.contiguous(), self.weight, self.bias, "none", [], "")
        output = (self.weight @ input.reshape(-1, self.in_features).T).T.contiguous()
        return (output if self.bias is None else output + self.bias).view(*input.shape[:-1], len(self.weight))


def use_onednn(module: torch.nn.Module) -> None:
    """Replace the plain float32 linear layers of a model on the CPU."""
    for name, part in list(module.named_modules()) if torch.backends.mkldnn.is_available() else ():
        if type(part) is torch.nn.Linear and part.weight.dtype == torch.float32 and part.weight.device.type == "cpu":
            module.set_submodule(name, _Linear(part))
