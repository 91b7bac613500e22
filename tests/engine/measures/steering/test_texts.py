"""Directions from texts, pairs, words of several tokens and values."""

import numpy as np
import pytest
import torch
import toys

from conceptlens.engine import Project, Session, Task, open_project, steer
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.concepts.hierarchy import Concept, Hierarchy
from conceptlens.engine.measures.steering.split import dealt, sides_of

JOY, GRIEF = (toys.words_of("emotions", name)[:10] for name in ("joy", "sadness"))


def project_of(folder, **concepts):
    listed = [Concept(name, name, ()).listing(examples) for name, examples in concepts.items()]
    return open_project(Project("test", Hierarchy(listed)), model=folder)


def pairs(folder, grouped=True):
    def side(words):
        return [
            Example(f"On day {n} we felt such {word}.", group=str(n) if grouped else None)
            for n, word in enumerate(words)
        ]

    return project_of(folder, good=side(JOY), bad=side(GRIEF))


@pytest.mark.parametrize("grouped", [True, False])
def test_texts_are_scored_by_their_likelihood_from_where_a_pair_differs(deep, plain_logits, grouped):
    project, encode = pairs(deep[0], grouped), toys.tokenizer().encode
    result = steer(project, "good", "bad", length=1)
    split = dealt(sides_of(Session("cpu").study(project, Task()), "good", ["bad"]), 0)
    assert not grouped or all({w.group for w in toward} == {w.group for w in away} for toward, away in split[:3])

    def change(text):
        steering = result.layer, result.alpha * result.direction.addend
        logs = plain_logits(deep[1], text, *steering).log_softmax(1) - plain_logits(deep[1], text).log_softmax(1)
        ids, start = encode(text), len(encode(text.rpartition(" ")[0])) if grouped else 1
        return np.mean([float(logs[place - 1, ids[place]]) for place in range(start, len(ids))])

    toward, away = (np.mean([change(word.text) for word in side]) for side in split.reporting)
    assert result.effect == pytest.approx(toward - away, abs=1e-3)

    def state(word):
        return deep[1](torch.tensor([encode(word.text)]), output_hidden_states=True).hidden_states[result.layer][0, -1]

    toward, away = (torch.stack(list(map(state, side))).mean(0) for side in split.fitted)
    assert torch.allclose(result.direction.addend, toward - away, atol=1e-4)


def test_phrases_with_no_token_of_their_own_steer_too(deep):
    project = project_of(deep[0], good=[f"much {word}" for word in JOY], bad=[f"much {word}" for word in GRIEF])
    result = steer(project, "good", "bad", length=1)
    assert not result.details.by_logits and result.interval[0] < result.effect < result.interval[1]


def test_a_value_steers_from_its_low_end_to_its_high_end(deep):
    words = [*JOY[:7], *toys.words_of("emotions", "fear")[:7], *GRIEF[:7]]
    valued = project_of(deep[0], mood=[Example(word, values=(("cheer", -n),)) for n, word in enumerate(words)])
    along = steer(valued, "mood", value="cheer", length=1)
    ends = steer(project_of(deep[0], high=JOY[:7], low=GRIEF[:7]), "high", "low", length=1)
    assert torch.allclose(along.direction.addend, ends.direction.addend) and along.direction.concept == "high cheer"
