"""A steering vector, and the files that carry it to other programs."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from torch import Tensor

from ...base.errors import InputError
from ...base.files import replacing
from ...base.outputs import output_path
from ...spaces.space import SpaceInfo
from ..directions.direction import Direction, describe_vector, save_vector

GGUF_LAYERS_FROM = 2
"""llama.cpp adds `direction.N` to the output of block N, which is layer N + 1, and has no `direction.0`."""
_IN_TRANSFORMERS = """\
# In transformers:
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

model = AutoModelForCausalLM.from_pretrained({model})
vector = {alpha!r} * load_file({path!r})["add"].to(model.device, model.dtype)
hook = model.get_submodule({module!r}).register_forward_pre_hook(lambda _, args: (args[0] + vector, *args[1:]))
# model.generate(…) is now steered, until hook.remove()"""
_IN_LLAMA_CPP = """\
# In llama.cpp, with {model} as a GGUF file. Strength 1 is the one that was shown:
llama-cli -m MODEL.gguf --control-vector {path}
llama-cli -m MODEL.gguf --control-vector-scaled {scaled}"""


def is_gguf(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gguf"


@dataclass(frozen=True)
class SteeringVector:
    """α times `addend` is added to the state at `layer`, at every position."""

    addend: Tensor = field(repr=False)
    layer: int
    alpha: float
    source: str
    concept: str
    away: str
    space: SpaceInfo = field(repr=False)
    architecture: str = field(repr=False)
    module: str = field(repr=False)
    """The name of the block, or of the head, whose input the layer is."""
    whitened: Direction | None = field(default=None, repr=False)
    """The same in a whitened space, if it was found in one."""
    read_from: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def reader(self) -> Tensor:
        """A state's product with this rises by α when it is steered."""
        return self.whitened.reader if self.whitened else self.addend / self.addend.square().sum()

    @property
    def vector(self) -> np.ndarray:
        """In the paper's whitened coordinates. A mean difference is in the model's own."""
        return self.whitened.vector if self.whitened else self.addend.cpu().numpy()

    def save(self, path: str | Path, force: bool = False) -> None:
        """As a control vector if the name ends in .gguf, and otherwise as safetensors."""
        target = output_path(path, self.read_from, force)
        about = describe_vector(self.space, self.layer, self.source)
        about |= {"concept": self.concept, "away": self.away, "alpha": float(self.alpha)}
        if is_gguf(path):
            self._save_gguf(target, about)
        else:
            save_vector(target, self.addend, self.reader, about)

    def _save_gguf(self, target: Path, about: dict[str, object]) -> None:
        import gguf

        if not GGUF_LAYERS_FROM <= self.layer < self.space.layers:
            where = "after the final norm" if self.layer == self.space.layers else f"at layer {self.layer}"
            raise InputError(
                f"This vector acts {where}, and llama.cpp can add one only at layers {GGUF_LAYERS_FROM} to "
                f"{self.space.layers - 1}. Steer at one of those, or save it as .safetensors."
            )
        with replacing(target) as partial:
            writer = gguf.GGUFWriter(partial, "controlvector")
            writer.add_string("controlvector.model_hint", self.architecture)
            writer.add_uint32("controlvector.layer_count", 1)
            for key, value in about.items():
                writer.add_key_value(f"conceptlens.{key}", value, gguf.GGUFValueType.get_type(value))
            writer.add_tensor(f"direction.{self.layer - 1}", (self.alpha * self.addend).float().cpu().numpy())
            try:
                writer.write_header_to_file()
                writer.write_kv_data_to_file()
                writer.write_tensors_to_file()
            finally:
                writer.close()

    def usage(self, path: str | Path) -> str:
        """The few lines that apply the file."""
        if is_gguf(path):
            return _IN_LLAMA_CPP.format(
                model=repr(self.space.model), path=shlex.quote(str(path)), scaled=shlex.quote(f"{path}:-0.5")
            )
        model = repr(self.space.model) + f", revision={self.space.revision!r}" * bool(self.space.revision)
        return _IN_TRANSFORMERS.format(model=model, alpha=self.alpha, path=str(path), module=self.module)
