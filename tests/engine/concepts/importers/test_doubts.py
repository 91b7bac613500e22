"""A reading that looks wrong is refused, and the flags that the refusal names settle it."""

import json

import pytest
from word_lists import table

SCORES = table(
    (word, name, score)
    for word, *scores in (("calm", 0.5, 0), ("rage", 0, 0.75), ("glee", 0.25, 0), ("fury", 0, 0.5))
    for name, score in zip(("joy", "anger"), scores)
)
VOTES = "word,category,vote\n" + SCORES.replace(",0\n", ",out\n").replace("0.75", "in").replace("0.25", "in").replace(
    "0.5", "in"
)
MOODS = {"joy": ["calm", "glee"], "anger": ["rage", "fury"]}
DOUBTS = {
    "scores.csv": (SCORES, "hold the same words", ["--layout", "flag-rows"], MOODS),
    "votes.csv": (VOTES, "hold the same words", ["--where", "vote=in"], MOODS),
    "years.csv": (
        "word,value\n1990,1\n1991,2\n1992,4",
        "numbers",
        ["--word", "1"],
        {"years": ["1990", "1991", "1992"]},
    ),
    "codes.json": (
        '{"old": [101, 102], "new": [201]}',
        "numbers",
        ["--as-is"],
        {"old": ["101", "102"], "new": ["201"]},
    ),
    "ids.txt": (
        table((f"n000000{child // 2}", f"n000000{child}") for child in range(2, 8)).replace(",", " "),
        "ids",
        ["--names", "names.txt"],
        MOODS,
    ),
    "paths.txt": ("mood/joy/calm\nfeel/joy/glee", "paths", ["--layout", "paths"], {"joy": ["glee"]}),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_the_command_refuses_with_flags_that_settle_it(command, tmp_path, monkeypatch, name):
    text, doubt, flags, expected = DOUBTS[name]
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(text)
    names = enumerate(["mood", "joy", "anger", "calm", "glee", "rage", "fury"], 1)
    (tmp_path / "names.txt").write_text("".join(f"n000000{number}\t{word}\n" for number, word in names))
    status, output, errors = command("import", name)
    assert status and not output and doubt in errors and flags[0] in errors
    status, output, errors = command("import", name, *flags)
    assert status == 0, errors
    found = {
        concept["name"]: [word if isinstance(word, str) else word["text"] for word in concept["words"]]
        for concept in json.loads(output)["concepts"]
        if concept["words"]
    }
    assert found == expected


def test_an_example_is_cut_like_any_file(command):
    concepts = json.loads(command("import", "emotions", "--branch", "joy", "--depth", "0")[1])["concepts"]
    assert [(concept["name"], concept["parents"]) for concept in concepts] == [("joy", [])]
