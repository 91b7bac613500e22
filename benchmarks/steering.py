"""Steering with no settings: how well it works, beside the common recipe, and how long it takes.

`python benchmarks/steering.py quality`, `speed` or `chance`.
"""

import sys
import time

import numpy as np
import torch
import transformers
from harness import DEFAULT, best_of

from conceptlens.engine import Task, open_project, steer
from conceptlens.engine.base.task import Progress
from conceptlens.engine.models.generation import Sampling, Start, generate
from conceptlens.engine.models.loading import load_model
from conceptlens.engine.models.resuming import Addition

PAIRS = [
    ("emotions", "surprise", "disgust"),
    ("animals", "insect", "reptile"),
    ("everyday", "fruit", "vegetable"),
    ("everyday", "vehicle", "furniture"),
    ("everyday", "tool", "clothing"),
]
"""None of these concepts was looked at while the search was designed."""


def quality() -> None:
    print("pair | layer | α | effect | KL | distinct | wrong way | plain request | middle layer: effect, KL")
    gains = []
    for source, *pair in PAIRS:
        chosen = steer(source, *pair)
        recipe = {"layer": chosen.details.layers // 2, "using": "difference", "length": 1}
        middle = steer(source, *pair, alpha=0.6 * chosen.alpha, **recipe)
        for _ in range(4):
            if abs(middle.kl / chosen.kl - 1) > 0.04:
                middle = steer(source, *pair, alpha=middle.alpha * (chosen.kl / middle.kl) ** 0.48, **recipe)
        gains.append((chosen.effect, middle.effect))
        low, high = chosen.interval
        print(
            f"{' − '.join(pair)} | {chosen.layer} | {chosen.alpha} | {chosen.effect:.1f} ({low:.1f} to {high:.1f}) | "
            f"{chosen.kl:.2f} | {chosen.details.steered[0].distinct:.0%} | {chosen.wrong_way:.0%} | "
            f"{chosen.prompted_effect:.1f} | {middle.effect:.1f}, {middle.kl:.2f}",
            *(f"    {run}: {text!r}" for run, text in chosen.continuations.items()),
            sep="\n",
            flush=True,
        )
    print("mean effect: {:.2f} chosen, {:.2f} at the middle layer".format(*np.mean(gains, 0)))


def chance(trials: int = 30) -> None:
    """How often lists that mean nothing are said to steer."""
    words, random, passed = open_project("emotions").hierarchy.words, np.random.default_rng(0), 0
    setting = {"model": "distilbert/distilgpt2", "using": "difference", "layer": 5, "alpha": 2}
    for _ in range(trials):
        dealt = random.permutation(words).tolist()
        result = steer({"a": dealt[:40], "b": dealt[40:80]}, "a", "b", length=1, **setting)
        passed += result.interval[0] > 0
    print(f"the interval lies above zero for {passed} of {trials} pairs of re-dealt lists")


def _timeline(*pair: str, **options: object) -> tuple[float, float, float]:
    """Seconds until the first token, until the setting is chosen, and until the end."""
    first, chosen = list[float](), list[float]()

    def note(part: object) -> None:
        if any(text.text for text in getattr(part, "continuations", ())):
            first.append(time.perf_counter())

    def note_choice(progress: Progress) -> None:
        if progress.message == "Writing" and progress.total > 6:
            chosen.append(time.perf_counter())

    start = time.perf_counter()
    steer("emotions", *pair, task=Task(note_choice, on_preview=note), **options)
    return first[0] - start, chosen[0] - start, time.perf_counter() - start


def speed() -> None:
    plain = transformers.AutoModelForCausalLM.from_pretrained(DEFAULT, dtype=torch.float32)
    model = load_model(open_project("emotions").space, torch.device("cpu"), Task())
    ids = tuple(model.tokenizer.encode("This is a story about").ids)

    def generate_plainly(length: int) -> None:
        plain.generate(torch.tensor([ids]), min_new_tokens=length, max_new_tokens=length, do_sample=False)

    generate_plainly(2)
    steer("emotions", "joy", "fear", alpha=1, length=2, device="cpu")
    reference = best_of(1, lambda: generate_plainly(100))
    print(f"transformers, 100 tokens: {reference:.2f} s")
    for pair in (("joy", "sadness"), ("anger", "disgust")):
        first, chosen, end = _timeline(*pair, device="cpu")
        print(
            f"a new pair: first token {first:.2f} s, search {chosen:.2f} s ({chosen / reference:.2f}x), all {end:.2f} s"
        )
    for change in ({"prompt": "Yesterday I went out and"}, {"strength": 2}):
        print(f"a new {next(iter(change))}: first token {_timeline(*pair, device='cpu', **change)[0]:.2f} s")
    nudge = Addition(28, torch.full((plain.config.hidden_size,), 0.1))
    four = [Start(ids), Start(ids, nudge), Start(ids, nudge), Start(ids * 2)]
    one, together = (
        best_of(2, lambda own=own: generate(model, own, Sampling(20, 0.7), lambda _: None)) for own in (four[:1], four)
    )
    print(f"20 tokens: one text {one:.2f} s, four {together:.2f} s ({together / one:.2f}x)")


if __name__ == "__main__":
    {"quality": quality, "speed": speed, "chance": chance}[sys.argv[1]]()
