"""Nothing is fitted on the words that score it."""

from pathlib import Path

import numpy as np
import pytest
import toys

from conceptlens.engine import Inputs, Session, Task, open_project, score_directions
from conceptlens.engine.measures.directions.bench import held_out_words


def test_exchanging_the_held_out_words_rows_turns_every_score_over(planted, tmp_path):
    """The directions must not move, so each AUC becomes 1 − AUC. A direction that saw one of those words would."""
    words, labels = toys.ordinary_words()[3::17], Path(planted).with_suffix(".txt").read_text("utf-8")
    study = Session("cpu").study(open_project({"all": words}, model=planted, forms="exact"), Task())
    alone = [word.text for word in study.merged(study.words["all"]).words]
    lists = {"a": alone[:30], "b": alone[30:60]}
    held = held_out_words(Session("cpu").study(open_project(lists, model=planted, forms="exact"), Task()), ["a", "b"])
    first, second = ([labels.split("\n").index(word) for word in own if word in held] for own in lists.values())
    rows = np.load(planted)
    rows[first + second] = rows[second + first]
    np.save(tmp_path / "exchanged.npy", rows)
    (tmp_path / "exchanged.txt").write_text(labels, "utf-8")
    (tmp_path / "pairs.txt").write_text("\n".join(f"{b} {a}" for a, b in zip(*lists.values())))
    np.save(tmp_path / "d.npy", rows - rows.mean(0))
    inputs = Inputs(pairs=str(tmp_path / "pairs.txt"), vectors=str(tmp_path / "d.npy"), role="read")
    before, after = (
        score_directions(lists, "a", "b", inputs, model=model, forms="exact")
        for model in (planted, str(tmp_path / "exchanged.npy"))
    )
    assert len(before.scores) >= 8 and np.allclose(before.cosines, after.cosines, atol=1e-4)
    for source in before.scores.keys() - {"random"}:
        turned = 1 - after.scores[source].against_siblings.auc
        assert before.scores[source].against_siblings.auc == pytest.approx(turned), source
