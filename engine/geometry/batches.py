"""Many sets of rows as a few tensors, so that no device runs a loop of tiny kernels."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

Sets = Sequence[np.ndarray]
"""Each lists row numbers."""

_CPU_ELEMENTS, _GPU_ELEMENTS = 4_000_000, 32_000_000
"""In one batch: few enough to stay near a CPU's cache, or enough to fill a GPU."""


def like_sized(sets: Sets, elements: Callable[[int], int], device: torch.device) -> Iterator[list[int]]:
    """Batches of places in `sets`, to be padded into one tensor. A set of n rows needs `elements(n)`."""
    most = _CPU_ELEMENTS if device.type == "cpu" else _GPU_ELEMENTS
    batch: list[int] = []
    for index in sorted(range(len(sets)), key=lambda index: len(sets[index])):
        size = len(sets[index])
        if batch and ((len(batch) + 1) * elements(size) > most or size > 1.25 * len(sets[batch[0]]) + 8):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(sets: Sets, device: torch.device) -> tuple[Tensor, Tensor]:
    """The sets as the rows of one table, and which of its entries are not padding."""
    table = np.full((len(sets), max(map(len, sets))), -1)
    for row, members in zip(table, sets):
        row[: len(members)] = members
    entries = torch.as_tensor(table, device=device)
    return entries.clamp_min(0), entries >= 0


def flattened(sets: Sets, device: torch.device) -> tuple[Tensor, Tensor]:
    """The sets one after another, and the set that each entry is from."""
    owners = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    members, owners = torch.as_tensor(np.stack([np.concatenate(sets), owners]), dtype=torch.long, device=device)
    return members, owners


def renumbered(sets: Sets) -> tuple[np.ndarray, Sets]:
    """The rows that any set uses, and the sets as places among those."""
    used, places = np.unique(np.concatenate(sets), return_inverse=True)
    return used, np.split(places, np.cumsum([len(members) for members in sets])[:-1])


def sums_of(rows: Tensor, sets: Sets) -> Tensor:
    return set_sums(rows, np.concatenate(sets), np.array([len(members) for members in sets]))


def set_sums(rows: Tensor, members: np.ndarray, sizes: np.ndarray) -> Tensor:
    """The sum of each set's rows. `members` lists the sets one after another."""
    entries, starts = (
        torch.as_tensor(each, dtype=torch.long, device=rows.device) for each in (members, np.cumsum(sizes) - sizes)
    )
    return torch.nn.functional.embedding_bag(entries, rows, starts, mode="sum")


def sizes_of(sets: Sets, like: Tensor) -> Tensor:
    return like.new_tensor([len(members) for members in sets])


def products_within(products: Tensor, members: Tensor) -> Tensor:
    """Each padded set's own block of the products between all rows."""
    return torch.nn.functional.embedding(members, products).gather(2, members[:, None].expand(-1, members.shape[1], -1))
