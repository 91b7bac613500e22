"""A made-up model of three blocks, whose states know which shipped statements match the facts, best at layer 2."""

import zlib
from dataclasses import replace

import numpy as np
import torch
import toys

from conceptlens.engine import Concept, Hierarchy, Project, open_project
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.models.extraction import Extracted
from conceptlens.engine.spaces import states

STRENGTH = (0, 0.2, 0.7, 0.35)


def noise(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode())).standard_normal(32)


def project_of(**concepts):
    children = (Concept(name, name, ("all",)).listing(examples) for name, examples in concepts.items())
    return Project("Texts", Hierarchy([Concept("all", "all"), *children]))


def relabelled(project, seed, paired=True):
    """With the labels swapped at random within each pair or, without its groups, shuffled."""
    random = np.random.default_rng(seed)
    pairs = list(zip(*(project.hierarchy[id].examples for id in ("true", "false"))))
    if paired:
        sides = list(zip(*(pair[::-1] if random.random() < 0.5 else pair for pair in pairs)))
    else:
        texts = random.permutation([example.text for pair in pairs for example in pair]).tolist()
        sides = [map(Example, texts[start::2]) for start in (0, 1)]
    return replace(project, hierarchy=project_of(true=sides[0], false=sides[1]).hierarchy)


def save_knowing(tmp_path, monkeypatch):
    """Its folder. `passes` on it lists the layers of each run."""
    lists = (("cities", "true"), ("facts", "true"), ("cities-negated", "false"))
    matching = {text for name, id in lists for text in open_project(name).hierarchy[id].words}

    class Folder(str):
        __slots__ = ("passes",)

    folder = Folder(toys.save_model(tmp_path / "knowing", "llama")[0])
    folder.passes = []

    def extract(model, entries, layers, *_):
        folder.passes.append(list(layers))
        texts = [entry[0] for entry in entries]
        signs = np.array([1 if text in matching or "superb" in text else -1 for text in texts])[:, None]
        rows = {
            layer: np.array([noise(text, layer) for text in texts]) + STRENGTH[layer] * signs * noise("truth")
            for layer in layers
        }
        lengths = np.array([len(text.split()) for text in texts])
        yield Extracted(list(range(len(texts))), {n: torch.tensor(5 + r).float() for n, r in rows.items()}, lengths)

    monkeypatch.setattr(states, "extract_batches", extract)
    return folder
