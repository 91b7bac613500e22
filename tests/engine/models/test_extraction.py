"""Hidden states, against each word or text run alone."""

import numpy as np
import pytest
import torch
import toys

from conceptlens.engine import InputError, Task
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.models import extraction, packing
from conceptlens.engine.models.extraction import CHAT, TOO_LONG, extract

WORDS = [*toys.words_of("emotions", "joy")[:20], "polar bear", "polar", "a very long phrase indeed", "狗"]
TEMPLATE = "The very long list of things has a {word} is"


def read(folder, entries, template="{word}", pooling="last", layers=(2,)):
    return extract(toys.load(folder), entries, layers, template, pooling, lambda _: None)


def alone(model, ids, layer=2):
    with torch.no_grad():
        return model(input_ids=torch.tensor([ids]), output_hidden_states=True).hidden_states[layer][0]


@pytest.fixture
def tokens_run(monkeypatch):
    counts, run = [], packing.run

    def counting(model, ids, *rest, **named):
        counts.append(np.size(ids))
        return run(model, ids, *rest, **named)

    monkeypatch.setattr(extraction, "run", counting)
    return counts


@pytest.mark.parametrize("pooling", ["last", "mean"])
@pytest.mark.parametrize("family", ["llama", "gemma2", "gpt2", "mamba", "bert", "t5"])
def test_states_equal_those_of_each_word_run_alone(tmp_path, family, pooling):
    folder, reference = toys.save_model(tmp_path, family)
    found = read(folder, WORDS, TEMPLATE, pooling, [0, 2, 3]).states
    reference, before = reference.encoder if family == "t5" else reference, TEMPLATE.partition(" {")[0]
    for row, word in enumerate(WORDS):
        ids, start, stop = map(toys.tokenizer().encode, (f"{before} {word} is", before, f"{before} {word}"))
        # Mamba alone lists each block's output, without the embedding.
        for layer, listed in {2: 1, 3: 3}.items() if family == "mamba" else ((0, 0), (2, 2), (3, 3)):
            own = alone(reference, ids, listed)[len(start) + (word == "狗") : len(stop)]
            assert torch.allclose(found[layer][row], own[-1] if pooling == "last" else own.mean(0), atol=1e-4)


@pytest.mark.parametrize(("family", "changes"), [("llama", {}), ("gemma2", {"sliding_window": 40})])
def test_every_common_prefix_is_run_once(tmp_path, tokens_run, family, changes):
    folder, reference = toys.save_model(tmp_path, family, **changes)
    texts = [f"{start} {first} is {last}" for start in ("The joy of", "A fear of") for first in WORDS for last in WORDS]
    texts.append("joy " * 60 + "end")  # longer than Gemma's window
    found = read(folder, [(text, 0, len(text)) for text in texts]).states[2]
    encoded = [toys.tokenizer().encode(text) for text in texts]
    prefixes = {tuple(ids[:end]) for ids in encoded for end in range(1, len(ids) + 1)}
    assert sum(tokens_run) < (1.15 if family == "llama" else 1.6) * len(prefixes) < sum(map(len, encoded)) / 2
    for row in (*range(0, len(texts), 37), -1):
        assert torch.allclose(found[row], alone(reference, encoded[row])[-1], atol=1e-4)


def test_a_word_is_never_read_at_the_first_position(tmp_path):
    folder, reference = toys.save_model(tmp_path, "gpt2", adds_start=False)
    words, text = ["a", "polar bear"], "The joy"
    found = read(folder, [*words, (text, 0, len(text)), (text, 0, 3)]).states[2]
    with_start = [toys.tokenizer().encode(each) for each in (*words, text, "The")]
    with_start[2].pop(0)  # a text that is read further on stays as it is
    assert torch.allclose(found, torch.stack([alone(reference, ids)[-1] for ids in with_start]), atol=1e-4)


@pytest.mark.parametrize("family", ["gpt2", "roberta"])
def test_the_models_context_is_the_limit(tmp_path, family):
    folder = toys.save_model(tmp_path, family, max_position_embeddings=30)[0]
    lengths = read(folder, ["The" + " joy" * count for count in range(20, 40)]).lengths
    assert (lengths > 0).sum() == (9 if family == "gpt2" else 7) and lengths[-1] == TOO_LONG
    with pytest.raises(InputError, match=r"template has \d+ tokens.*Shorten"):
        read(folder, WORDS, "joy " * 40 + "{word}")


def test_a_text_inside_the_chat_template(tmp_path, tiny_llama):
    folder, reference = toys.save_model(tmp_path, "llama")
    (tmp_path / "chat_template.jinja").write_text("<s>In {{ strftime_now('%Y') }}: {{ messages[0].content }}</s>So")
    ids = toys.tokenizer().encode("In 2025: The joy")
    assert torch.allclose(read(folder, [("The joy", 0, 7)], CHAT).states[2][0], alone(reference, ids)[-1], atol=1e-4)
    ids = toys.tokenizer().encode("In 2025: The joy</s>So")
    at_the_reply = read(folder, [("The joy", 0, 7)], CHAT, "end").states[2][0]
    assert torch.allclose(at_the_reply, alone(reference, ids)[-1], atol=1e-4)
    with pytest.raises(InputError, match="no chat template"):
        read(tiny_llama, WORDS, CHAT)


def test_a_conversation_is_read_as_its_turns(tmp_path):
    folder, reference = toys.save_model(tmp_path, "llama")
    (tmp_path / "chat_template.jinja").write_text(
        "{% for turn in messages %}{% if turn.role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        "<s>{{ turn.role }} {{ turn.content }}</s>{% endfor %}<s>assistant "
    )
    talk = "User: The joy\nof it\nAssistant: A fear"
    cases = {
        (talk, 0, len(talk)): "user The joy\nof it</s><s>assistant A fear",
        (talk, 10, 13): "user The joy",
        ("A User: joy", 0, 11): "user A User: joy",
    }
    expected = [alone(reference, toys.tokenizer().encode(text))[-1] for text in cases.values()]
    assert torch.allclose(read(folder, list(cases), CHAT).states[2], torch.stack(expected), atol=1e-4)
    with pytest.raises(InputError, match="No system role"):
        read(folder, [("System: Be kind\nUser: joy", 0, 25)], CHAT)


@pytest.mark.parametrize("template", ["{word}", "The joy of it, " * 60 + "{word}"])
def test_a_batch_stays_within_its_budget_however_long_the_template(tiny_llama, tokens_run, template):
    read(tiny_llama, toys.ordinary_words()[:1500], template)
    assert len(tokens_run) > 1 and max(tokens_run) <= 2 * packing._CPU_BATCH_TOKENS


def test_texts_of_many_lengths_share_batches_with_little_padding(tmp_path, tokens_run):
    folder, reference = toys.save_model(tmp_path, "bert")
    texts = [" ".join(toys.ordinary_words()[7 * count : 8 * count]) for count in range(10, 60)]
    found, encoded = read(folder, [(text, 0, len(text)) for text in texts]).states[2], toys.tokenizer()(texts).input_ids
    assert len(tokens_run) < 12 and sum(tokens_run) < 1.2 * sum(map(len, encoded))
    assert torch.allclose(found, torch.stack([alone(reference, ids)[-1] for ids in encoded]), atol=1e-4)


def test_cancel_acts_between_the_blocks_of_one_batch(tiny_llama):
    model, task, reached = toys.load(tiny_llama), Task(), []
    with (
        model.blocks[0].register_forward_hook(lambda *_: task.cancel()),
        model.blocks[1].register_forward_hook(lambda *_: reached.append(1)),
        pytest.raises(Cancelled),
    ):
        extract(model, ["joy"], [3], "{word}", "last", lambda _: task.check())
    assert not reached
