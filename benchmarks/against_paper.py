"""ConceptLens beside a plain version of the paper's procedure, on SmolLM2-1.7B with its weights on disk."""

import json
import shutil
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


def main() -> None:
    snapshot_download(LARGE, allow_patterns=["*.json", "*.txt", "model.safetensors"])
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
        nouns = analyse("wordnet-nouns", cache)

    # Imported only now: a child process starts out as large as its parent, which would count as its peak.
    from baseline import concept_vector

    from conceptlens.engine import Session, Task, open_project
    from conceptlens.engine.concepts.words import tokens_of
    from conceptlens.engine.geometry.estimators import lda

    study = Session("cpu").study(open_project("wordnet-nouns", model=LARGE), Task())
    sets = sorted((tokens_of(words) for words in study.words.values()), key=len)
    rows = study.space.whitened(sets[-1][:100])
    slow, fast = best_of(2, partial(concept_vector, rows)), best_of(20, lambda: lda(rows, [np.arange(100)]))
    print(f"one vector of 100 tokens: {slow:.2f} s against {fast * 1000:.2f} ms; {slow / fast:.0f}x")
    sample = sets[len(sets) // 24 :: len(sets) // 12]
    each = np.mean([best_of(1, partial(concept_vector, study.space.whitened(tokens))) for tokens in sample])
    print(
        f"{len(sets)} WordNet nouns with verdicts, model cached: {nouns}; the baseline's vectors alone would take "
        f"{each * len(sets):.0f} s, from a sample of {len(sample)}; {each * len(sets) / nouns.seconds:.0f}x"
    )


if __name__ == "__main__":
    main()
