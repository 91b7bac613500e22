"""ConceptLens beside a plain version of the paper's procedure, on SmolLM2-1.7B with its weights on disk.

Name `seven` or `wordnet` to run only that part.
"""

import json
import shutil
import sys
import tempfile
from collections import defaultdict
from functools import partial

import numpy as np
from harness import HERE, LARGE, Cost, best_of, process
from huggingface_hub import snapshot_download


def analyse(source: str, cache: str, *flags: str) -> Cost:
    command = ("-m", "conceptlens.main", "analyse", source, "--model", LARGE, "--device", "cpu", *flags)
    return process(*command, environment={"CONCEPTLENS_CACHE": cache})


def median(costs: list[Cost]) -> Cost:
    return sorted(costs)[len(costs) // 2]


def seven_concepts() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cache = f"{folder}/cache"
        runs: dict[str, list[Cost]] = defaultdict(list)
        saving = ("--json", "--out", f"{folder}/results.h5")
        for _ in range(3):
            runs["baseline"].append(process(HERE / "baseline.py", LARGE, HERE.parent / "projects/emotions.json"))
            shutil.rmtree(cache, ignore_errors=True)
            runs["empty cache"].append(analyse("emotions", cache, "--json"))
            runs["full cache"].append(analyse("emotions", cache, "--json"))
            shutil.rmtree(cache)
            runs["empty cache, saved as HDF5"].append(analyse("emotions", cache, *saving))
            runs["full cache, saved as HDF5"].append(analyse("emotions", cache, *saving))
        base = median(runs.pop("baseline"))
        print(f"seven concepts, baseline: {base}")
        for name, cost in zip(runs, map(median, runs.values())):
            ours = {concept["id"]: concept["norm"] for concept in json.loads(cost.output)["concepts"]}
            error = max(abs(ours[id] / norm - 1) for id, norm in json.loads(base.output).items())
            ratios = f"{base.seconds / cost.seconds:.1f}x in 1/{base.gigabytes / cost.gigabytes:.1f} of the memory"
            print(f"seven concepts with verdicts, {name}: {cost}; {ratios}; norms differ by {error:.0e}")


def sample_the_baseline() -> None:
    """Print the seconds that the baseline's vectors would take for all of WordNet's nouns, and a 100-token vector's."""
    # Imported only here: a child process starts out as large as its parent, which would count as its peak.
    from baseline import concept_vector

    from conceptlens.engine import Session, Task, open_project
    from conceptlens.engine.concepts.words import tokens_of
    from conceptlens.engine.geometry.estimators import lda

    study = Session("cpu").study(open_project("wordnet-nouns", model=LARGE), Task())
    sets = sorted((tokens_of(words) for words in study.words.values()), key=len)
    rows = study.space.whitened(sets[-1][:100])
    slow, fast = best_of(2, partial(concept_vector, rows)), best_of(20, lambda: lda(rows, [np.arange(100)]))
    sample = sets[len(sets) // 24 :: len(sets) // 12]
    each = np.mean([best_of(1, partial(concept_vector, study.space.whitened(tokens))) for tokens in sample])
    print(each * len(sets), slow, fast)


def wordnet_nouns() -> None:
    """The two take three turns, so that both meet the same load."""
    with tempfile.TemporaryDirectory() as cache:
        analyse("emotions", cache)
        for _ in range(3):
            ours = analyse("wordnet-nouns", cache)
            sampled = process(__file__, "sample", environment={"CONCEPTLENS_CACHE": cache})
            theirs, slow, fast = map(float, sampled.output.split())
            print(f"one vector of 100 tokens: {slow:.2f} s against {fast * 1000:.2f} ms; {slow / fast:.0f}x")
            print(
                f"WordNet's nouns with verdicts, model cached: {ours}; the baseline's vectors alone would take "
                f"{theirs:.0f} s, from a sample of 12; {theirs / ours.seconds:.0f}x",
                flush=True,
            )


if __name__ == "__main__":
    snapshot_download(LARGE, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    for part in sys.argv[1:] or ["seven", "wordnet"]:
        {"seven": seven_concepts, "wordnet": wordnet_nouns, "sample": sample_the_baseline}[part]()
