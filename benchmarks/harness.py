"""What the benchmarks share: whole processes, best-of timing, and synthetic inputs."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conceptlens.engine import Project, Session, Settings, Task, open_project
from conceptlens.engine.concepts.wordnet import wordnet

LARGE = "HuggingFaceTB/SmolLM2-1.7B"
DEFAULT = "HuggingFaceTB/SmolLM2-360M"
GPT2 = "openai-community/gpt2"
HERE = Path(__file__).parent


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def process(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Wall time and peak resident memory of a Python process. Linux only."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, **(environment or {})})
    assert child.stdout is not None
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9, output)


def best_of(repeats: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def lemmas(part: str = "n") -> list[str]:
    net = wordnet()
    rows = (row for row in range(len(net.names)) if net.part_of_speech(row) == part)
    return sorted(word for word in net.words(rows) if word.islower())


def synthetic_project(words: Sequence[str], families: int, children: int, size: int) -> Project:
    """A two-level tree of random words."""
    random = np.random.default_rng(0)
    return open_project(
        {
            f"family {family}": {
                f"concept {family}.{child}": [words[at] for at in random.choice(len(words), size, replace=False)]
                for child in range(children)
            }
            for family in range(families)
        }
    )


def usual_words() -> list[str]:
    """Nouns of which half are single tokens of the default model, as in a usual list."""
    net = wordnet()
    nouns = [word for word in net.words(net.below(net.rows["whole.n.02"])) if word.islower()]
    matches = Session("cpu").space(Settings(model=DEFAULT).space, Task()).match(nouns, "exact", Task())
    tokens = [word for word in nouns if matches[word].word.tokens]
    return tokens + nouns[:: len(nouns) // len(tokens)]


def save_matrix(path: Path, rows: int, width: int, labels: Sequence[str] = ()) -> None:
    """Gaussian rows of unequal scales in float16, with labels beside them."""
    random = np.random.default_rng(0)
    scales = np.exp(random.normal(0, 1, width)).astype(np.float32) / 20
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": (rows, width)})
        for start in range(0, rows, 8192):
            chunk = random.standard_normal((min(8192, rows - start), width), np.float32) * scales + 0.1
            file.write(chunk.astype(np.float16).tobytes())
    path.with_suffix(".txt").write_text("\n".join([*labels, *(f"t{row}" for row in range(len(labels), rows))][:rows]))
