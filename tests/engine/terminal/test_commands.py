import json
import os
import subprocess
import sys

import pytest

from conceptlens.engine import open_project

LISTS = "word,category\ndog,pets\ncat,pets\nowl,birds\nhen,birds\n"


def test_the_json_has_the_promised_keys(command, planted):
    status, out, _ = command("analyse", "animals", "--model", planted, "--json")
    data = json.loads(out)
    root, mammal, edge = data["concepts"][0], data["concepts"][2], data["edges"][1]
    assert status == 0 and root["distinct"] is None
    assert {
        "id": "mammal",
        "name": "mammal",
        "words": 96,
        "verdict": "distinct",
        "qualifiers": [],
    }.items() <= mammal.items()
    assert {"found", "tokens", "norm"} <= mammal.keys() and {"effect", "p", "q"} <= mammal["coherent"].keys() & mammal[
        "distinct"
    ].keys()
    assert (
        (edge["parent"], edge["child"]) == ("animal", "mammal")
        and abs(edge["cosine_a"]) < 0.1
        and edge["related"]["p"] < 0.05
    )


def test_the_table_keeps_names_whole_and_lists_left_out_words(command, planted, tmp_path):
    name = "[bold]" + "long " * 30 + ":smile:"
    (tmp_path / "a.json").write_text(json.dumps({name: ["dog", "xqz"]}))
    out = command("analyse", tmp_path / "a.json", "--model", planted, "--words", "--methods", "--seed", 12)[1]
    assert name in out and "left out: not among the labels" in out and "The seed was 12" in out


def test_import_as_a_project_and_under_a_concept(command, tmp_path):
    (source := tmp_path / "zoo.csv").write_text(LISTS)
    assert [c["name"] for c in json.loads(command("import", source)[1])["concepts"]] == ["zoo", "pets", "birds"]
    assert command("import", source, "--into", "animals", "--under", "plant", "--out", tmp_path / "p.json")[0] == 0
    assert open_project(tmp_path / "p.json").hierarchy["zoo"].parents == ("plant",)


def test_wordnet(command):
    assert "bird.n.01" in command("wordnet", "bird")[1]
    assert json.loads(command("wordnet", "bird.n.01", "--depth", 1, "--least", 200)[1])["concepts"][1]["parents"] == [
        "bird.n.01"
    ]


def test_steer_and_directions(command, tiny_llama, tmp_path):
    shared = ("emotions", "--model", tiny_llama, "--toward", "joy", "--away", "fear", "--json")
    change = json.loads(
        command("steer", *shared, "--alpha", "-2", "--prompt", "The", "--out", tmp_path / "d.safetensors")[1]
    )["logit_change"]
    assert change["joy"] < 0 < change["fear"]
    scores = json.loads(command("directions", *shared, "--vectors", tmp_path / "d.safetensors")[1])["scores"]
    assert scores["file"]["against_random"]["low"] < scores["file"]["against_random"]["high"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyse absent.json", "no file absent.json"),
        ("analyse", "required"),
        ("analyse animals --seed x", "seed"),
        ("analyse animals --device tpu", "no device"),
        ("analyse animals --out r.txt", ".h5"),
        ("analyse animals --out nowhere/r.h5", "no such file or folder"),
        ("analyse zoo.csv --out zoo.csv", "the file being read"),
        ("plot animals --view simplex --concepts bird,wolf --out f.svg", "no concept named “wolf”"),
        ("plot animals --view simplex --concepts bird,fish --out f.svg", "at least 3"),
        ("plot animals --option plot=3d --out f.svg", "no option plot"),
        ("plot animals --out f.gif", ".png"),
        ("plot animals --width 400 --out f.png", "--width"),
        ("plot animals --saved --out figures", "no saved figures"),
        ("steer animals --toward bird --alpha nan --prompt a", "α"),
        ("import zoo.csv --under pets", "--into"),
        ("import zoo.csv --word colour", "no column “colour”"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2(command, planted, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zoo.csv").write_text(LISTS)
    status, out, errors = command(*arguments.split(), "--model", planted)
    assert (status, out) == (2, "")
    assert message in errors.splitlines()[-1] and "Traceback" not in errors
    assert (tmp_path / "zoo.csv").read_text() == LISTS


def test_without_a_display_it_prints_the_example(planted):
    environment = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    run = subprocess.run(
        [sys.executable, "-m", "conceptlens.main", "--model", planted], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0 and "mammal" in run.stdout and "no display" in run.stdout


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from conceptlens.gui.app import start; start(None, 'cpu', {})", "torch transformers h5py matplotlib inflect"),
        ("from conceptlens.engine import *", "PySide6 pyqtgraph transformers matplotlib"),
        ("from conceptlens.engine.measures.views import compare, shape", "scipy.stats"),
    ],
)
def test_what_is_not_imported(code, absent):
    check = (
        f"import os, sys; {code}; print([name for name in {absent.split()} if name in sys.modules], "
        "flush=True); os._exit(0)"
    )
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "[]\n"
