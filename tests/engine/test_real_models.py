"""A few real small models, against transformers and scikit-learn."""

import inflect
import numpy as np
import pytest
import torch
import transformers
from sklearn.covariance import ledoit_wolf
from toys import words_of

from conceptlens.engine import Session, Settings, Task, analyse, open_project, steer
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.english import spellings
from conceptlens.engine.concepts.wordnet import wordnet

pytestmark = pytest.mark.real
GPT2 = "openai-community/gpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize(
    ("name", "loader"),
    [
        (SMOL, "AutoModelForCausalLM"),
        ("EleutherAI/pythia-160m", "AutoModelForCausalLM"),
        ("google/flan-t5-small", "AutoModelForSeq2SeqLM"),
        ("google-bert/bert-base-uncased", "AutoModelForMaskedLM"),
        ("FacebookAI/roberta-base", "AutoModelForMaskedLM"),
    ],
)
def test_rows_and_tokens_equal_those_of_transformers(name, loader):
    space = Session("cpu").space(Settings(model=name).space, Task())
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    head = getattr(transformers, loader).from_pretrained(name, dtype=torch.float32).get_output_embeddings()
    assert torch.equal(space.matrix.float(), head.weight[: len(tokenizer)])
    assert space.info.rank >= space.info.width - 1
    for text, match in space.match([*words_of("animals", "organism"), "Paris", "café", "☃"], "exact", Task()).items():
        ids = tokenizer.encode(f"a {text}", add_special_tokens=False)[len(tokenizer.tokenize("a")) :]
        assert list(match.word.tokens) == (ids if len(ids) == 1 and ids[0] not in tokenizer.all_special_ids else [])


def test_gpt2_equals_the_papers_procedure_in_float64():
    analysis = analyse("emotions", model=GPT2, verdicts=False)
    vocabulary = transformers.AutoTokenizer.from_pretrained(GPT2).get_vocab()
    rows = transformers.AutoModelForCausalLM.from_pretrained(GPT2).lm_head.weight.detach().double().numpy()
    variances, axes = np.linalg.eigh(np.cov(rows.T, bias=True))
    plural, vectors = inflect.engine().plural, {}
    for id, result in analysis.concepts.items():
        forms = {
            f"Ġ{form}"
            for word in words_of("emotions", id)
            for base in (word, plural(word))
            for form in (base, base.capitalize())
        }
        tokens = (rows[[vocabulary[form] for form in forms if form in vocabulary]] - rows.mean(0)) @ (
            axes * variances**-0.5
        )
        direction = np.linalg.solve(ledoit_wolf(tokens)[0], tokens.mean(0))
        vectors[id] = direction * (direction @ tokens.mean(0)) / (direction @ direction)
        assert result.tokens == len(tokens)
        assert result.norm == pytest.approx(np.linalg.norm(vectors[id]), rel=1e-4)
    for (parent, child), edge in analysis.edges.items():
        one, other = vectors[parent], vectors[child] - vectors[parent]
        assert edge.cosine_a == pytest.approx(one @ other / np.linalg.norm(one) / np.linalg.norm(other), abs=2e-4)


def test_spellings():
    space = Session("cpu").space(Settings(model=GPT2).space, Task())
    found = space.match(
        ["dog", "US", "France", "oriole", "polar bear", "aardvark", "<|endoftext|>"], "expanded", Task()
    )
    assert sorted(found["dog"].labels) == ["Dog", "Dogs", "dog", "dogs"]
    assert (found["US"].labels, found["France"].labels) == (("US",), ("France",))
    assert found["oriole"].respelled and found["oriole"].labels == ("Orioles",)
    assert "phrase" in found["polar bear"].reason and found["aardvark"].reason.startswith("splits into")
    assert not found["<|endoftext|>"].word.tokens


def test_the_shortcuts_in_finding_tokens_lose_none():
    space, words = (Session("cpu").space(Settings(model=GPT2).space, Task()), wordnet().words(range(0, 95_000, 6)))
    vocabulary = transformers.AutoTokenizer.from_pretrained(GPT2).get_vocab()
    for text, match in space.match([word for word in words if word.isalpha()], "expanded", Task()).items():
        assert set(match.word.tokens) == {
            vocabulary[f"Ġ{form}"] for form in spellings(text, "expanded") if f"Ġ{form}" in vocabulary
        }


def leaves(example):
    return {concept.name: concept.words for concept in open_project(example).hierarchy if concept.words}


@pytest.mark.parametrize("model", [GPT2, SMOL])
def test_real_lists_pass_and_nonsense_fails(model):
    together = analyse(leaves("emotions") | leaves("nonsense"), model=model)
    alone = analyse("nonsense", model=model)
    assert {together[name].verdict.label for name in leaves("emotions")} == {"distinct"}
    assert {result[name].verdict.label for name in leaves("nonsense") for result in (together, alone)} == {"indistinct"}
    assert max(abs(edge.cosine_a) for edge in alone.edges.values()) < 0.07


def test_joy_is_not_related_to_animals():
    classes = {name: leaves("animals")[name] for name in ("mammal", "bird", "fish", "insect")}
    edges = analyse({"animal": classes | {"joy": leaves("emotions")["joy"]}}, model=GPT2).edges
    assert {child for (_, child), edge in edges.items() if edge.related.passed} == set(classes)


def test_lists_made_to_fool_it():
    space = Session("cpu").space(Settings(model=GPT2).space, Task())
    vocabulary, mammals = (
        [word.text for word in space.background("exact", Task()) if word.text.islower()],
        leaves("animals")["mammal"],
    )
    fakes = {
        "b": [word for word in vocabulary if word[0] == "b"][::25],
        "ness": [word for word in vocabulary if word.endswith("ness")][::3],
        "things": leaves("nonsense")["random 1"],
        "tenses": edits.parse_words(
            "take,took,ask,asked,swim,swam,buy,bought,paint,painted,boil,boiled,govern,governed,melt,melted,lend,lent,warn,warned"
        ),
        "surnames": edits.parse_words("Smith,Jones,Wilson,Taylor,Davis,Evans,Hughes,Harris,Clark,Lewis,Moore,Murphy"),
        "one half": mammals[::2],
        "other half": mammals[1::2],
    }
    analysis = analyse(leaves("emotions") | fakes, model=GPT2)
    assert [name for name in fakes if analysis[name].verdict.badge == "● distinct"] == []
    assert "spelling" in analysis["b"].verdict.qualifiers and analysis["one half"].verdict.twin == "other half"


@pytest.mark.parametrize("alpha", [1, -1])
def test_joy_moves_sadness_too_and_the_contrast_does_not(alpha):
    alone, contrast = (
        steer("emotions", "joy", away, alpha=alpha, prompt="Today I feel", held_out=True, model=SMOL).logit_change
        for away in (None, "sadness")
    )
    assert alpha * alone["joy"] > 0 and alpha * alone["sadness"] > 0
    assert alpha * contrast["joy"] > 0 > alpha * contrast["sadness"]


def test_the_logit_change_in_gpt2_is_alpha_g_dot_v_plus_a_constant():
    direction = steer("emotions", "joy", "sadness", alpha=1, prompt="Today", model=GPT2).direction
    model, ids = transformers.AutoModelForCausalLM.from_pretrained(GPT2), torch.tensor([[8888, 314, 1254]])
    with torch.no_grad():
        before = model(ids).logits[0, -1]
        with model.transformer.ln_f.register_forward_hook(lambda _, __, state: state - 1.5 * direction.addend):
            change = model(ids).logits[0, -1] - before
    expected = -1.5 * direction.whitened.space.whitened(range(len(change))) @ direction.whitened.working_vector
    assert (change - change.mean() - expected).abs().max() < 1e-3
