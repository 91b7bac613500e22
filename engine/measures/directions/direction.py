"""A vector in a space, with where it came from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
from torch import Tensor

from ...base.files import write_bytes
from ...base.outputs import output_path
from ...base.task import default_task
from ...spaces.space import Space, SpaceInfo


def describe_vector(space: SpaceInfo, layer: int, source: str) -> dict[str, object]:
    """What every file of a vector says of its origin."""
    return {
        "model": space.model,
        "revision": space.revision or "",
        "layer": layer,
        "layers": space.layers,
        "source": source,
    }


def save_vector(path: Path, addend: Tensor, reader: Tensor, about: dict[str, object]) -> None:
    tensors = {"add": addend.cpu().clone(), "read": reader.cpu().clone()}
    write_bytes(path, safetensors.torch.save(tensors, {key: str(value) for key, value in about.items()}))


@dataclass(frozen=True)
class Direction:
    working_vector: Tensor
    """Of length 1, along the space's working axes."""
    space: Space
    source: str
    read_from: tuple[Path, ...] = ()

    @property
    def vector(self) -> np.ndarray:
        """In the paper's whitened coordinates, as a concept's vector is."""
        return self.space.basis.express(self.working_vector.cpu().numpy(), default_task())

    @property
    def addend(self) -> Tensor:
        """Add α times this to a hidden state to move it by α along the direction."""
        return self.space.whitening.addend(self.working_vector)

    @property
    def reader(self) -> Tensor:
        """A hidden state's product with this is its position along the direction, plus a constant."""
        return self.space.whitening.reader(self.working_vector)

    @property
    def layer(self) -> int:
        """Where it acts. The unembedding's directions act on the final state."""
        return self.space.info.layers if self.space.info.layer is None else self.space.info.layer

    def save(self, path: str | Path, force: bool = False) -> None:
        about = describe_vector(self.space.info, self.layer, self.source)
        save_vector(output_path(path, self.read_from, force), self.addend, self.reader, about)
