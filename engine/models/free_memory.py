"""How much more memory this process may take."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import torch

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_VERSION_1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file", "total_inactive_file")
_VERSION_2 = ("memory.max", "memory.current", "active_file", "inactive_file")


def free_memory(device: torch.device) -> int:
    """On the CPU, the least that the machine, a container, a Slurm job, `ulimit -v` or a Dask worker leaves."""
    if device.type == "cuda":
        torch.cuda.empty_cache()  # or what the last model held would still count as taken
        return torch.cuda.mem_get_info(device)[0]
    rooms = [psutil.virtual_memory().available, *_in_control_groups(), *_in_this_process()]
    if device.type == "mps":
        torch.mps.empty_cache()
        rooms.append(torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory())
    return max(0, min(rooms))


def _in_control_groups() -> Iterator[int]:
    """The room in this process's group and in each above it. Cached files give way, so they count as room."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        limit, used, *cached = _VERSION_1 if controllers else _VERSION_2
        for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            folder = _GROUPS / controllers / level
            with suppress(OSError, ValueError):  # a group with no limit has no such file, or "max" in it
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                stats = dict(entry.split() for entry in (folder / "memory.stat").read_text().splitlines())
                yield room + sum(int(stats.get(name, 0)) for name in cached)


def _in_this_process() -> Iterator[int]:
    process = psutil.Process()
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        yield limit - process.memory_info().vms
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # this is no worker
            if limit := distributed.get_worker().memory_manager.memory_limit:
                yield limit - process.memory_info().rss
