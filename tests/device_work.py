"""The work that a GPU must do as the CPU does. The suite runs it on a tiny model, and `make gpu` on a large one."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
import toys
import transformers

from conceptlens.engine import Figure, Task, open_project
from conceptlens.engine.reports.numbers import plain
from conceptlens.engine.views import measure_view

TINY = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 3, "num_attention_heads": 2, "head_dim": 16}
BACKGROUND = tuple(toys.ordinary_words()[::24])
_PAIR = {"selection": "joy", "concepts": ("joy", "sadness")}
_STEERING = {"toward": "joy", "away": "sadness", "prompt": "The day", "length": "4", "temperature": "0"}


def _words():
    return {name: toys.words_of("emotions", name)[:24] for name in ("joy", "sadness", "fear")}


def _texts():
    frames = ("The {} of it.", "It was all {}, they said.")
    return {name: [frame.format(word) for word in words for frame in frames] for name, words in _words().items()}


WORK = {
    "unembedding": (_words, False, Figure(view="verdicts")),
    "layer": (_words, True, Figure(view="verdicts")),
    "texts": (_texts, True, Figure(view="verdicts")),
    "shape": (_words, True, Figure(view="shape", selection="joy")),
    "compare": (_words, True, Figure(view="compare", options={"run": "yes"})),
    "use": (_words, True, Figure(view="use", **_PAIR, options={"prompt": "The {word}", "held-out": "6"})),
    "steering": (_words, True, Figure(view="steering", selection="joy", options=_STEERING)),
}
"""Each one's lists, whether it is at a layer, and its view."""


@torch.no_grad()
def plant_emotions(model):
    """Give each emotion's words a common direction, so that there is a behaviour for Use to follow."""
    embedding, head = model.get_input_embeddings().weight, model.get_output_embeddings().weight
    for words in _words().values():
        tokens = [toys.tokenizer().encode(f"The {word}")[-1] for word in words]
        embedding[tokens] += 1.5 * embedding.std() * torch.randn_like(embedding[0])
        head[tokens] = embedding[tokens]


def save_model(folder, vocabulary=0, device="cpu", **sizes):
    """A random Gemma 2 that knows the emotions, with filler tokens up to `vocabulary`."""
    tokenizer = toys.tokenizer()
    tokenizer.save_pretrained(folder)
    path = Path(folder, "tokenizer.json")
    definition = json.loads(path.read_text("utf-8"))
    definition["model"]["vocab"] |= {f"#{id}#": id for id in range(len(tokenizer), vocabulary)}
    path.write_text(json.dumps(definition))
    ids = {"vocab_size": max(vocabulary, len(tokenizer)), "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
    config = transformers.Gemma2Config(num_key_value_heads=sizes["num_attention_heads"] // 2, **ids, **sizes)
    torch.manual_seed(0)
    with torch.device(device):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    plant_emotions(model)
    model.save_pretrained(folder)
    return str(folder)


def numbers_of(name, session, model, layer, task=None):
    """Every number of the view's result, by the field that holds it."""
    lists, at_layer, figure = WORK[name]
    settings = {"layer": layer, "background": BACKGROUND} if at_layer else {}
    project, task = open_project({"feeling": lists()}, model=model, **settings), task or Task()
    found = defaultdict(list)

    def gather(value, field):
        if isinstance(value, dict):
            for key, part in value.items():
                gather(part, f"{field}.{key}")
        elif isinstance(value, list):
            for part in value:
                gather(part, field)
        elif isinstance(value, int | float):
            found[field].append(float(value))

    gather(plain(measure_view(session.study(project, task), figure).result), name)
    return {field: np.array(values) for field, values in found.items()}


def worst_gap(found, expected):
    """The largest difference in any field, relative to that field's size or to 1, and the field."""

    def gap(field):
        ours, theirs = found.get(field, np.empty(0)), expected.get(field, np.empty(0))
        if ours.shape != theirs.shape:
            return np.inf
        return np.sqrt(np.mean((ours - theirs) ** 2) / max(1, np.mean(theirs**2)))

    return max((gap(field), field) for field in {*found, *expected})
