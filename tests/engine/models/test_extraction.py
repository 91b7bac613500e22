"""Hidden states, against each word run alone."""

import pytest
import torch
import toys

from conceptlens.engine import Settings, Task
from conceptlens.engine.models import loading as models
from conceptlens.engine.models.extraction import extract

WORDS = [*toys.words_of("emotions", "joy")[:20], "polar bear", "a very long phrase indeed", "狗"]


def load(folder):
    return models.load_model(Settings(model=folder).space, torch.device("cpu"), Task())


@pytest.mark.parametrize("pooling", ["last", "mean"])
@pytest.mark.parametrize(
    "family", ["llama", "qwen3", "gemma2", "gemma3", "pythia", "gpt2", "mamba", "bert", "distilbert", "t5"]
)
def test_states_equal_those_of_each_word_run_alone(tmp_path, family, pooling):
    folder, reference = toys.save_model(tmp_path, family)
    found = extract(load(folder), WORDS, [0, 2, 3], "The {word} is", pooling, lambda _: None).states
    reference = reference.encoder if family == "t5" else reference
    for row, word in enumerate(WORDS):
        ids, start, stop = (toys.tokenizer().encode(text) for text in (f"The {word} is", "The", f"The {word}"))
        with torch.no_grad():
            hidden = reference(input_ids=torch.tensor([ids]), output_hidden_states=True).hidden_states
        # Mamba alone lists each block's output, without the embedding.
        for layer, at in {2: 1, 3: 3}.items() if family == "mamba" else ((0, 0), (2, 2), (3, 3)):
            own = hidden[at][0, len(start) + (word == "狗") : len(stop)]
            assert torch.allclose(found[layer][row], own[-1] if pooling == "last" else own.mean(0), atol=1e-4)
