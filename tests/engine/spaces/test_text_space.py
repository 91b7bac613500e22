"""Texts, read by a tiny real model."""

import numpy as np
import pytest
import torch
import toys
from planted_texts import project_of

from conceptlens.engine import Figure, InputError, Task, analyse, plot
from conceptlens.engine.base.errors import LargeDownload
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.session import Session

RIVER = [f"We saw {count} boats near the bank" for count in range(6)]
MONEY = [f"She paid {count} coins into the bank" for count in range(6)]


def study_of(model, *more, **settings):
    project = project_of(river=[*RIVER, *more], money=MONEY).with_settings(model=str(model), **settings)
    return Session("cpu").study(project, Task())


def row(study, label):
    return study.space.rows(np.array(study.matches[label].word.tokens))[0]


def states_of(text, layer, **encoding):
    ids = toys.tokenizer()(text, return_tensors="pt", **encoding).input_ids
    return toys.make_model("llama")(ids, output_hidden_states=True).hidden_states[layer][0].detach()


def test_texts_open_at_two_thirds_and_are_read_at_their_end_or_span(tiny_llama):
    study = study_of(tiny_llama, marked := Example(RIVER[0], (3, 6)))
    assert study.space.info.layer == study.settings.layer == 2 and len(study.space.matrix) == 13
    torch.testing.assert_close(row(study, RIVER[0]), states_of(RIVER[0], 2)[-1])
    torch.testing.assert_close(row(study, marked.label), states_of("We saw", 2)[-1])


def test_they_are_standardised_on_each_other_so_all_together_have_no_vector(tiny_llama):
    study = study_of(tiny_llama)
    rows = study.space.whitened(range(12))
    torch.testing.assert_close(rows.std(0, correction=0), torch.ones(32), atol=1e-3, rtol=0)
    assert rows.mean(0).abs().max() < 1e-3
    assert study.with_vectors(study.hierarchy.order) == ["river", "money"]


def test_equal_states_show_nothing(tiny_llama):
    verdict = analyse(study_of(tiny_llama).project, layer=0)["river"].verdict
    assert (verdict.distinct.effect, verdict.distinct.p) == (0.5, 1)


def test_a_text_past_the_limit_is_listed_and_not_cut(tiny_llama):
    study = study_of(tiny_llama, long := "and so on " * 1000 + "to the bank")
    assert "longer than" in study.matches[long].reason and len(study.words["river"]) == 6


def test_a_chat_model_reads_where_its_reply_starts(tmp_path):
    toys.save_model(tmp_path, "llama")
    (tmp_path / "chat_template.jinja").write_text("<s>Q: {{ messages[0].content }}</s>So")
    for position, read in (("reply", f"<s>Q: {RIVER[0]}</s>So"), ("text", f"<s>Q: {RIVER[0]}")):
        found = row(study_of(tmp_path, chat=True, position=position), RIVER[0])
        torch.testing.assert_close(found, states_of(read, 2, add_special_tokens=False)[-1])


def test_what_cannot_apply_says_why(tiny_llama, planted):
    with pytest.raises(InputError, match="plain matrix"):
        study_of(planted)
    with pytest.raises(InputError, match="marked span"):
        study_of(planted, Example(RIVER[0], (3, 6)), examples="words")
    with pytest.raises(InputError, match="no background"):
        plot(study_of(tiny_llama).project, Figure(view="similarity"), control="random-words")


def test_a_project_with_no_text_yet_opens(tiny_llama):
    assert analyse(project_of(a=[], b=[]), model=tiny_llama, examples="texts")["a"].verdict.label == "too-few"


def test_the_download_is_stated_before_it_starts(hub, tiny_llama):
    hub.publish("lab/tiny", tiny_llama)
    with pytest.raises(LargeDownload, match="lab/tiny"):
        Session("cpu").study(project_of(river=RIVER).with_settings(model="lab/tiny"), Task(download_limit=100_000))
