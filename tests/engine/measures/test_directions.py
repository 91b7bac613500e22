import numpy as np
import pytest
import torch
import toys
from safetensors.torch import save_file

from conceptlens.engine import InputError, Inputs, Session, Task, open_project, score_directions
from conceptlens.engine.base.registry import SOURCES
from conceptlens.engine.concepts.words import tokens_of
from conceptlens.engine.measures.directions.bench import find_direction, held_out_words
from conceptlens.engine.measures.directions.training import gather


def test_real_directions_score_high_and_random_ones_a_half(planted):
    scores = score_directions("emotions", "joy", "sadness", model=planted).scores
    for source in ("lda", "mean", "probe", "contrast"):
        assert scores[source].against_siblings.auc > 0.95 and scores[source].stability > 0.5
        assert set(scores[source].promotes) <= set(toys.words_of("emotions", "joy"))
    assert set(scores["contrast"].suppresses) <= set(toys.words_of("emotions", "sadness"))
    assert scores["random"].against_random.auc == pytest.approx(0.5, abs=0.04)


def test_nothing_is_fitted_on_the_words_that_score_it(planted, tmp_path):
    """On random lists, any leak would lift the score far above a half."""
    words = toys.ordinary_words()[3::17]
    lists = {"a": words[:100], "b": words[100:200]}
    (tmp_path / "pairs.txt").write_text("\n".join(f"{b} {a}" for a, b in zip(*lists.values())))
    np.save(tmp_path / "d.npy", np.load(planted) - np.load(planted).mean(0))
    inputs = Inputs(pairs=str(tmp_path / "pairs.txt"), vectors=str(tmp_path / "d.npy"), role="read")
    bench = score_directions(lists, "a", "b", inputs, model=planted)
    assert len(bench.scores) == len(SOURCES) and 0 < bench.pairs_used < 70
    assert all(abs(score.against_siblings.auc - 0.5) < 0.2 for score in bench.scores.values())
    study = Session("cpu").study(open_project(lists, model=planted), Task())
    held = held_out_words(study, ["a", "b"])
    training = gather(study, "a", Inputs("b", inputs.pairs), held, ())
    seen = tokens_of([*training.words, *training.rival, *(word for pair in training.pairs for word in pair)])
    assert set(seen).isdisjoint(tokens_of(study.matches[text].word for text in held))


@pytest.mark.parametrize("role", ["add", "read"])
def test_a_planted_vector_is_found_first_among_16000(planted, tmp_path, role):
    direction = find_direction(
        Session("cpu").study(open_project("emotions", model=planted), Task()), "joy", "mean", Inputs()
    )
    dictionary = torch.randn(16_000, toys.WIDTH, generator=torch.Generator().manual_seed(0))
    dictionary[4321] = 0.01 * (direction.addend if role == "add" else direction.reader)
    tensors = {"W_dec": dictionary, "W_enc": dictionary.T.contiguous(), "b_dec": torch.zeros(toys.WIDTH)}
    save_file(tensors, tmp_path / "sae_weights.safetensors")
    bench = score_directions("emotions", "joy", inputs=Inputs(vectors=str(tmp_path), role=role), model=planted)
    assert bench.matches[0][0] == 4321 and bench.matches[0][1] > 0.95


def test_a_vector_of_the_wrong_width_is_refused_with_both(planted, tmp_path):
    np.save(tmp_path / "v.npy", np.ones(77))
    with pytest.raises(InputError, match=f"width 77, and this space has width {toys.WIDTH}"):
        score_directions("emotions", "joy", inputs=Inputs(vectors=str(tmp_path / "v.npy")), model=planted)
