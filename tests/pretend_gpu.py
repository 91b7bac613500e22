"""A GPU as far as a CPU can play one: it refuses what CUDA or MPS would, and counts the calls made on it."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CPU = torch.device("cpu")
_ACROSS_DEVICES = ("copy_", "__getitem__", "__setitem__", "__set__", "_has_compatible_shallow_copy_type")


def _is_there(tensor):
    return getattr(tensor, "on_pretend_gpu", False)


def _is_gpu(value):
    return isinstance(value, torch.device | str) and str(value).startswith(("cuda", "mps"))


class PretendEvent:
    """transformers waits on one while it generates. Here the work is always done already."""

    def __init__(self, **_):
        self.record = self.synchronize = lambda *_: None


class PretendGpu(TorchFunctionMode):
    calls = 0

    def __init__(self, device):
        super().__init__()
        self.device = device

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        there = any(map(_is_there, tensors))
        if there and name == "__get__" and function.__self__ is torch.Tensor.device:
            return torch.device(self.device.type, 0)
        if name in ("_parse_to", "device"):  # these only name a device
            return function(*args, **kwargs)
        if there and name in ("numpy", "__array__"):
            raise TypeError("A GPU's tensor cannot become an array.")
        named = [value for value in (*args, kwargs.get("device")) if _is_gpu(value) or isinstance(value, torch.device)]
        if named or name in ("cpu", "to"):
            there = _is_gpu(named[0]) if named else name == "to" and _is_there(tensors[-1])
            args = [CPU if _is_gpu(value) else value for value in args]
            result = function(*args, **{key: CPU if _is_gpu(value) else value for key, value in kwargs.items()})
            if isinstance(result, torch.Tensor) and tensors and _is_there(tensors[0]) != there:
                result = result.clone()
        else:
            strays = [tensor for tensor in tensors if tensor.ndim and not _is_there(tensor)]
            if there and strays and (name not in _ACROSS_DEVICES or self._misindexed(name, args)):
                raise RuntimeError(f"{name} was given tensors on two devices.")
            there = _is_there(args[0]) if name == "copy_" else there
            result = function(*args, **kwargs)
            if name == "__set__" and function.__self__ is torch.Tensor.data:  # how a module moves its parameters
                args[0].on_pretend_gpu = _is_there(args[1])
        made = [leaf for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)] if there else []
        for tensor in made:
            tensor.on_pretend_gpu = True
            if self.device.type == "mps" and tensor.dtype == torch.float64:
                raise TypeError("Apple's GPUs have no float64.")
        PretendGpu.calls += bool(made) and name not in ("__get__", "__getitem__")
        return result

    @staticmethod
    def _misindexed(name, args):
        """A GPU's tensor may be indexed from the CPU, but not the other way round."""
        if name == "__setitem__" and isinstance(args[2], torch.Tensor) and not _is_there(args[2]):
            return True
        return name in ("__getitem__", "__setitem__") and not _is_there(args[0])
