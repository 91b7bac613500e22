"""One entry in the table of tests reaches every report, and the reports say only what ran."""

import sys
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from toys import words_of

from conceptlens.engine import analyse, methods_paragraph, save_results, to_json
from conceptlens.engine.measures.verdicts import table
from conceptlens.engine.measures.verdicts.outcomes import Finding, Outcome
from conceptlens.engine.reports.summary import tidy_rows
from conceptlens.engine.terminal.output import print_analysis

LISTS = {"top": {"mammal": words_of("animals", "mammal"), "bird": words_of("animals", "bird")}}


@pytest.mark.parametrize(("unit", "key"), [("concept", "bird"), ("edge", ("top", "bird")), ("tree", None)])
def test_a_new_test_is_one_file_and_one_entry(planted, tmp_path, monkeypatch, capsys, unit, key):
    finding = Finding(Outcome(3.0, np.arange(3.0), 0.25, 0.625), "It is long.")
    module = SimpleNamespace(findings=lambda study: {key: finding})
    monkeypatch.setitem(sys.modules, f"{table.__package__}.long", module)
    entry = table.StatisticalTest("Long", unit, "Is it?", "length", "others", "AUC", "We measured.", "long:findings")
    monkeypatch.setitem(table.TESTS, "long", entry)

    analysis = analyse(LISTS, model=planted)
    data = to_json(analysis)
    holder = {"concept": data["concepts"][-1], "edge": data["edges"][-1], "tree": data}[unit]
    assert holder["long"] == {"effect": 0.625, "p": 0.25, "observed": 3.0, "passed": False}
    assert "It is long." in holder["sentence"]
    assert tidy_rows(analysis)[-1]["long_effect"] == 0.625
    save_results(analysis, tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5") as file:
        assert file["tests/long/p"][-1] == 0.25 and "We measured." in file["methods"].asstr()[()]
    print_analysis(analysis)
    assert ("It is long." if unit == "tree" else "✕ 0.62 0.250") in capsys.readouterr().out


def test_the_methods_paragraph_names_only_what_ran(planted):
    unjudged = methods_paragraph(analyse(LISTS, model=planted, verdicts=False))
    assert "control" not in unjudged and "tested" not in unjudged
    german = methods_paragraph(analyse(LISTS, model=planted, language="de"))
    assert "distinctness" in german and "coherence" not in german and "WordNet" not in german
    measured = [("simplex", None, SimpleNamespace(method="It had a control.")), ("other", None, object())]
    assert "It had a control." in methods_paragraph(analyse(LISTS, model=planted), measured)
