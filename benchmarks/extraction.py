"""Hidden states at a middle layer, beside a plain batched transformers loop."""

import numpy as np
import torch
from harness import DEFAULT, best_of, lemmas
from transformers import AutoTokenizer

from conceptlens.engine import Settings, Task
from conceptlens.engine.models.extraction import extract
from conceptlens.engine.models.loading import load_model

LAYER = 16


def main() -> None:
    words = np.random.default_rng(0).choice(lemmas(), 1000, replace=False).tolist()
    model = load_model(Settings(model=DEFAULT).space, torch.device("cpu"), Task())
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT)
    tokenizer.pad_token = tokenizer.eos_token
    states = {}

    @torch.inference_mode()
    def plain() -> None:
        found = []
        for start in range(0, len(words), 64):
            batch = tokenizer([f"The {word}" for word in words[start : start + 64]], padding=True, return_tensors="pt")
            hidden = model.module(**batch, output_hidden_states=True).hidden_states[LAYER]
            found.append(hidden[torch.arange(len(hidden)), batch["attention_mask"].sum(1) - 1])
        states["plain"] = torch.cat(found)

    def ours() -> None:
        states["ours"] = extract(model, words, [LAYER], "The {word}", "last", lambda _: None).states[LAYER]

    slow, fast = best_of(1, plain), best_of(1, ours)
    error = ((states["ours"] - states["plain"]).norm(dim=1) / states["plain"].norm(dim=1)).max()
    print(
        f"1,000 words at layer {LAYER}: {slow:.1f} s against {fast:.1f} s; "
        f"{slow / fast:.1f}x, differing by at most {error:.0e}"
    )


if __name__ == "__main__":
    main()
