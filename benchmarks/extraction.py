"""Hidden states: a layer's first use beside a plain transformers loop, statements beside nnsight, and a long run.

python benchmarks/extraction.py [layer] [statements] [chat] [long]

`statements` and `chat` need `pip install nnsight`.
"""

import os
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import psutil
import torch
from harness import DEFAULT, best_of, lemmas, process
from transformers import AutoModelForCausalLM, AutoTokenizer

from conceptlens.engine import Settings, Task
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.base.settings import CHAT, SpaceSpec
from conceptlens.engine.base.task import Progress
from conceptlens.engine.models.device import CPU
from conceptlens.engine.models.extraction import extract
from conceptlens.engine.models.loading import load_model
from conceptlens.engine.spaces.states import States, fill

LAYER, BATCH = 16, 64
CHAT_MODEL, SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2"
TEMPLATES = ("The word {} is the name of a {}.", "It is true that a {} is a {}.", "People say that the {} needs a {}.")


def _words(count: int) -> list[str]:
    return np.random.default_rng(0).choice(lemmas(), count, replace=False).tolist()


def _batches(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]


def layer() -> None:
    """Whole commands, with their imports and the loading of the model, against the loop alone."""
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(DEFAULT, dtype=torch.float32),
        AutoTokenizer.from_pretrained(DEFAULT),
    )
    tokenizer.pad_token, texts = tokenizer.eos_token, [f"The {word}" for word in _words(1000)]

    @torch.inference_mode()
    def plain() -> None:
        for batch in _batches(texts):
            model(**tokenizer(batch, padding=True, return_tensors="pt"), output_hidden_states=True)

    loop = best_of(1, plain)
    print(f"T, a plain loop over 1,000 words: {loop:.1f} s")
    with tempfile.TemporaryDirectory() as cache:
        for name, depth in (("from an empty cache", LAYER), ("after it", LAYER // 2), ("again", LAYER // 2)):
            command = ("-m", "conceptlens.main", "analyse", "animals", "--layer", depth, "--json")
            cost = process(*command, environment={"CONCEPTLENS_CACHE": cache})
            print(f"analyse --layer {depth} {name}: {cost.seconds:.1f} s, {cost.seconds / loop:.2f} T")


def _beside_nnsight(name: str, template: str) -> None:
    from nnsight import TransformersModel

    words = [word for word in _words(6000) if word.isalpha()]
    texts = [TEMPLATES[number % 3].format(words[number], words[-number - 1]) for number in range(1000)]
    model, peer = (
        load_model(Settings(model=name).space, CPU, Task()),
        TransformersModel(name, task="text-generation", dtype=torch.float32, dispatch=True),
    )
    chat: Any = model.chat
    prompts = [chat([{"role": "user", "content": text}]) for text in texts] if template == CHAT else texts
    found: list[torch.Tensor] = []

    @torch.no_grad()
    def theirs() -> None:
        for batch in _batches(prompts):
            with peer.trace(batch) as tracer:
                states = peer.model.layers[LAYER].input[:, -1].save()
                tracer.stop()
            found.append(states)

    def ours() -> None:
        entries = [(text, 0, len(text)) for text in texts]
        found.append(extract(model, entries, [LAYER], template, "end", lambda _: None).states[LAYER])

    slow, fast = best_of(1, theirs), best_of(1, ours)
    expected = torch.cat(found[:-1])
    error = ((found[-1] - expected).norm(dim=1) / expected.norm(dim=1)).max()
    print(
        f"1,000 statements in {template} on {name}: nnsight {slow:.1f} s, ours {fast:.1f} s; "
        f"{slow / fast:.1f}x, within {error:.0e}"
    )


def long() -> None:
    """10,000 texts of 60 tokens, cancelled at about a half and run again."""
    model, random = load_model(Settings(model=SMALL).space, CPU, Task()), np.random.default_rng(0)
    words = [
        token[1:]
        for token in sorted(model.tokenizer.get_vocab())
        if token[0] == "Ġ" and token[1:].isascii() and token[1:].isalpha()
    ]
    texts = [" ".join(["A", *random.choice(words[::10], 59)]) for _ in range(10_000)]
    entries, spec = [(text, 0, len(text)) for text in texts], SpaceSpec(SMALL, None, 1, "{word}", "last")
    seen: list[tuple[float, Progress, int]] = []

    def note(progress: Progress) -> None:
        seen.append((time.perf_counter(), progress, psutil.Process().memory_info().rss))
        if progress.total == len(entries) and progress.done >= progress.total / 2:
            task.cancel()

    for name in ("cancelled", "resumed"):
        seen.clear()
        with suppress(Cancelled):
            fill([States(spec, CPU, task := Task(note))], entries, task)
        ended, (times, reports, memory) = time.perf_counter(), zip(*seen)
        shares = [report.done / reports[-1].done for report in reports]
        drift = np.abs((np.array(times) - times[0]) / (times[-1] - times[0]) - shares).max()
        print(
            f"{name}: {reports[-1].done:,} of {reports[-1].total:,} in {ended - times[0]:.0f} s, ending "
            f"{ended - times[-1]:.1f} s after its last report; progress within {drift:.0%} of the time; "
            f"memory {memory[0] / 1e9:.2f} GB at first and {max(memory) / 1e9:.2f} GB at most"
        )


def main(parts: Sequence[str]) -> None:
    runs = {
        "layer": layer,
        "statements": lambda: _beside_nnsight(DEFAULT, "{word}"),
        "chat": lambda: _beside_nnsight(CHAT_MODEL, CHAT),
        "long": long,
    }
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CONCEPTLENS_CACHE"] = cache
        for part in parts or runs:
            runs[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
