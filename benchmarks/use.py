"""The swap against nnsight, its verdicts on real and on re-dealt lists, and its memory.

Usage: python benchmarks/use.py {equal,speed,pairs,redealt,null,memory} [MODEL]
`equal` and `speed` need nnsight, which ConceptLens itself does not.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from harness import DEFAULT, process
from torch import Tensor
from transformers import AutoModelForCausalLM

from conceptlens.engine import Task, open_project, use
from conceptlens.engine.measures.use.batches import Batch
from conceptlens.engine.measures.use.cases import Case
from conceptlens.engine.measures.use.experiment import Experiment, Swap
from conceptlens.engine.measures.use.outcome import Use
from conceptlens.engine.measures.use.question import Question, ask
from conceptlens.engine.measures.use.training import adjusted_p_values, train
from conceptlens.engine.measures.verdicts.table import LEVEL
from conceptlens.engine.models.loading import load_model
from conceptlens.engine.models.model import Model
from conceptlens.engine.models.runner import head

TRIALS = 200
PAIRS = [
    ("animals", "mammal", "bird"),
    ("animals", "fish", "insect"),
    ("animals", "tree", "vegetable"),
    ("emotions", "joy", "anger"),
    ("nonsense", "random 1", "random 2"),
    ("nonsense", "random 3", "random 4"),
]


def mammals_and_birds(name: str) -> tuple[Model, Question]:
    project = open_project("animals", model=name)
    return load_model(project.space, torch.device("cpu"), Task()), ask(project, ("mammal", "bird"))


def peer_of(name: str) -> Any:
    from nnsight import TransformersModel

    return TransformersModel(name, task="text-generation", dtype=torch.float32, device_map="cpu", dispatch=True)


@torch.no_grad()
def peer_logits(peer: Any, cases: Sequence[Case], swaps: Sequence[Swap]) -> Tensor:
    """The next token's logits, from one trace a layer with all the words in it, padded on the left."""
    found = []
    inputs = peer.tokenizer.pad(
        {"input_ids": [list(case.ids) for case in cases]}, padding_side="left", return_tensors="pt"
    )
    width = inputs["input_ids"].shape[1]
    places = torch.arange(len(cases)), torch.tensor([width - len(case.ids) + case.position for case in cases])
    signs = torch.tensor([[1.0 - 2 * case.side] for case in cases])
    blocks = peer.transformer.h if peer.config.model_type == "gpt2" else peer.model.layers
    positions = (inputs["attention_mask"].cumsum(1) - 1).clamp_min(0)
    for swap in swaps:
        with peer.trace(inputs, position_ids=positions, logits_to_keep=1):
            blocks[swap.layer].input[places] += signs * swap.addend
            logits = peer.output.logits[:, -1].save()
        found.append(logits)
    return torch.stack(found)


def our_logits(model: Model, cases: Sequence[Case], swaps: Sequence[Swap]) -> Tensor:
    batch = Batch(model, cases, list(range(len(cases))), [()], Task())
    return torch.stack([head(model, batch.swapped([swap[:2]])[0, 0, :, 0]) for swap in swaps])


def equal(name: str) -> None:
    model, question = mammals_and_birds(name)
    experiment = Experiment(model, question, Task())
    layers = sorted({0, 1, model.layers // 3, 2 * model.layers // 3, model.layers - 1})
    swaps = [experiment.swap(layer) for layer in layers]
    ours, peer = our_logits(model, experiment.held, swaps), peer_of(name)
    theirs = peer_logits(peer, experiment.held, swaps)
    alone = torch.cat([peer_logits(peer, [case], swaps[2:3]) for case in experiment.held], 1)
    wide = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float64)
    exact = our_logits(Model(name, wide, model.tokenizer, model.layers, True), experiment.held, swaps[2:3])
    exact -= peer_logits(peer.to(torch.float64), experiment.held, swaps[2:3])
    print(f"{ours.numel():,} logits at layers {layers}, up to {ours.abs().max():.0f} in size. The largest difference:")
    for what, gaps in {
        "the first swap against the last": ours[0] - ours[-1],
        "ours against nnsight": ours - theirs,
        "the same, with both in float64": exact,
        "nnsight against itself, a word at a time": theirs[2:3] - alone,
    }.items():
        print(f"  {what}: {gaps.abs().max():.1e} (mean {gaps.abs().mean():.1e})")


def speed(name: str) -> None:
    """Our time is the whole verdict's. The peer is handed the directions, and only swaps."""
    model, question = mammals_and_birds(name)
    experiment, peer = Experiment(model, question, Task()), peer_of(name)
    swaps = [experiment.swap(layer) for layer in range(model.layers)]
    peer_logits(peer, experiment.held, swaps[-1:])
    marks = [time.perf_counter()]
    use("animals", "mammal", "bird", model=name)
    marks.append(time.perf_counter())
    list(experiment.results(swaps, examples=False))
    marks.append(time.perf_counter())
    peer_logits(peer, experiment.held, swaps)
    whole, curve, theirs = np.diff([*marks, time.perf_counter()])
    print(f"{len(experiment.held)} words, {model.layers} layers: nnsight {theirs:.1f} s")
    print(f"the curve, with its intervals and side effect: {curve:.1f} s, {theirs / curve:.1f}x")
    print(f"the whole verdict, with directions, null and examples: {whole:.1f} s, {theirs / whole:.1f}x")


def summary(result: Use) -> str:
    text = f"{' / '.join(result.concepts)}: {result.verdict}, behaviour AUC {result.behaviour.effect:.2f}"
    if not (best := result.best):
        return f"{text} (p = {result.behaviour.p:.3f})"
    last, side_effect = result.layers[-1], max(layer.side_effect or np.nan for layer in result.layers)
    return (
        f"{text}, recovered {best.recovered:.2f} at layer {best.layer} and {last.recovered:.2f} at the last "
        f"(decodable {last.decodable:.2f}), side effect {side_effect:.2f}"
    )


def pairs(name: str) -> None:
    for project, *concepts in PAIRS:
        print(summary(use(project, concepts, model=name)), flush=True)


def redealt(name: str) -> None:
    """Whole runs, each on the words of mammal and bird dealt afresh into two lists."""
    hierarchy, random, verdicts = open_project("animals").hierarchy, np.random.default_rng(1), Counter[object]()
    words = sorted({*hierarchy["mammal"].words, *hierarchy["bird"].words})
    for _ in range(TRIALS):
        dealt = random.permutation(words).tolist()
        verdicts[use({"a": dealt[::2], "b": dealt[1::2]}, "a", "b", model=name).verdict] += 1
    print(f"of {TRIALS} re-dealt lists: {dict(verdicts)}")


def null(name: str) -> None:
    """The swap's own test, past a real behaviour: only the training words are re-dealt."""
    model, question = mammals_and_birds(name)
    experiment, random, passed = Experiment(model, question, Task()), np.random.default_rng(1), 0
    for trial in range(TRIALS):
        sides = random.permutation([case.side for case in experiment.trained]).tolist()
        cases = [case._replace(side=side) for case, side in zip(experiment.trained, sides)]
        trained = train(model, question.prompt, cases, experiment.gradient, trial, Task())
        effects = (experiment.gradient * trained.difference).sum(1).tolist()
        passed += min(adjusted_p_values(effects, trained.null)) <= LEVEL
    print(f"some layer passes in {passed} of {TRIALS} deals of the training words")


def memory(name: str) -> None:
    for held in (12, 48, 200):
        flags = ("animals", "--concepts", "animal,plant", "--held-out", held, "--model", name, "--json")
        cost = process("-m", "conceptlens.main", "use", *flags)
        swapped = sum(map(len, json.loads(cost.output)["setup"]["held_out"]))
        print(f"{swapped} words swapped: {cost.gigabytes:.2f} GB", flush=True)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (equal, speed, pairs, redealt, null, memory)}
    if len(sys.argv) < 2 or sys.argv[1] not in runs:
        sys.exit(__doc__)
    runs[sys.argv[1]](sys.argv[2] if len(sys.argv) > 2 else DEFAULT)
