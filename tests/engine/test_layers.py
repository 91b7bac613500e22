import json
import subprocess
import sys

import h5py
import pytest
import torch
import toys

from conceptlens.engine import Figure, InputError, Session, Settings, Task, analyse, open_project, plot, sweep
from conceptlens.engine.errors import Cancelled
from conceptlens.engine.registry import VIEWS
from conceptlens.engine.spaces import model as models
from conceptlens.engine.spaces import states
from conceptlens.engine.spaces.extraction import extract

WORDS = [*toys.words_of("emotions", "joy")[:20], "polar bear", "a very long phrase indeed", "狗"]
BACKGROUND = tuple(toys.ordinary_words()[::10])


def load(folder):
    return models.load_model(Settings(model=folder).space, torch.device("cpu"), Task())


@pytest.mark.parametrize("pooling", ["last", "mean"])
@pytest.mark.parametrize(
    "family", ["llama", "qwen3", "gemma2", "gemma3", "pythia", "gpt2", "mamba", "bert", "distilbert", "t5"]
)
def test_states_equal_those_of_each_word_run_alone(tmp_path, family, pooling):
    folder, reference = toys.save_model(tmp_path, family)
    found = extract(load(folder), WORDS, [0, 2, 3], "The {word} is", pooling, lambda _: None).states
    reference = reference.encoder if family == "t5" else reference
    for row, word in enumerate(WORDS):
        ids, start, stop = (toys.tokenizer().encode(text) for text in (f"The {word} is", "The", f"The {word}"))
        with torch.no_grad():
            hidden = reference(input_ids=torch.tensor([ids]), output_hidden_states=True).hidden_states
        # Mamba alone lists each block's output, without the embedding.
        for layer, at in {2: 1, 3: 3}.items() if family == "mamba" else ((0, 0), (2, 2), (3, 3)):
            own = hidden[at][0, len(start) + (word == "狗") : len(stop)]
            assert torch.allclose(found[layer][row], own[-1] if pooling == "last" else own.mean(0), atol=1e-4)


def test_an_edit_runs_the_model_on_the_new_words_alone(tiny_llama, empty_cache, monkeypatch):
    seen = []
    monkeypatch.setattr(
        states, "extract", lambda model, words, *rest: seen.append(words) or extract(model, words, *rest)
    )
    settings = {"model": tiny_llama, "layer": 2, "background": BACKGROUND}
    first = Session("cpu").analyse(open_project({"a": WORDS}, **settings))
    assert first["a"].found == len(WORDS)
    seen.clear()
    Session("cpu").analyse(open_project({"a": [*WORDS, "sea otter"]}, **settings))
    assert seen == [["sea otter"]]


def test_a_word_scores_the_same_in_or_out_of_the_background(tiny_llama):
    lists = {"a": WORDS[:10], "b": WORDS[10:]}
    outside = tuple(word for word in BACKGROUND if word not in WORDS)
    first, second = (
        analyse(lists, model=tiny_llama, layer=2, background=words) for words in (outside, (*outside, *WORDS))
    )
    assert second["a"].norm == pytest.approx(first["a"].norm, rel=1e-3)
    assert [fit.typicality for fit in second.fits["a"].values()] == pytest.approx(
        [fit.typicality for fit in first.fits["a"].values()], abs=1e-3
    )


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_works_on_a_layer(tiny_llama, tmp_path, view):
    plot("emotions", Figure(view=view), tmp_path / "f.svg", model=tiny_llama, layer=1, background=BACKGROUND)
    assert (tmp_path / "f.svg").stat().st_size > 5000


@pytest.mark.parametrize("kind", ["words of several tokens", "single-token words"])
def test_coherence_is_untested_where_length_alone_would_give_it(tiny_llama, kind):
    words = {True: [], False: []}
    for word in toys.ordinary_words()[::4]:
        words[(len(toys.tokenizer().encode(f"The {word}")) > 3) == (kind == "words of several tokens")].append(word)
    lists = {"unlike": words[True][:240:12], "like": words[False][1:240:12]}
    analysis = analyse(lists, model=tiny_llama, layer=1, background=tuple(words[False][:240]))
    assert analysis["unlike"].verdict.coherent is None and f"more {kind}" in analysis["unlike"].verdict.sentence
    assert analysis["like"].verdict.label == "incoherent"


def test_refusals(tiny_llama, planted, tmp_path, monkeypatch):
    for settings, message in (
        ({"layer": 9}, "layers 0 to 3"),
        ({"layer": 1, "template": "no slot"}, "exactly once"),
        ({"layer": 1, "model": planted}, "no layers"),
        ({"layer": 1, "background": ("a", "b")}, "at least 150"),
    ):
        with pytest.raises(InputError, match=message):
            analyse("emotions", **{"model": tiny_llama, **settings})
    monkeypatch.setattr(models, "free_memory", lambda _: 100_000)
    with pytest.raises(InputError, match=r"needs 0\.\d MB of memory, and 0\.1 MB is free"):
        load(toys.save_model(tmp_path, "llama")[0])


def test_a_config_cannot_name_code_to_run(tmp_path):
    folder = toys.save_model(tmp_path, "llama")[0]
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((tmp_path / "config.json").read_text())
    config |= {"auto_map": {"AutoModelForCausalLM": "code.Model"}, "attn_implementation": "not_built_in"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert load(folder).module.config._attn_implementation == "eager"
    assert not (tmp_path / "ran").exists()


def test_cancel_works_between_batches(tiny_llama, empty_cache):
    task, reports = Task(), []

    def cancel_on_the_third(progress):
        reports.append(progress)
        if sum("Running" in each.message for each in reports) == 3:
            task.cancel()

    task.on_progress = cancel_on_the_third
    with pytest.raises(Cancelled):
        states.fill(
            [states.States(Settings(model=tiny_llama, layer=1).space, torch.device("cpu"), task)],
            toys.ordinary_words(),
            task,
        )
    assert reports[-1].done < reports[-1].total / 4


def test_all_layers_come_from_one_pass(tiny_llama, empty_cache, monkeypatch):
    passes = []
    monkeypatch.setattr(
        states,
        "extract",
        lambda model, words, layers, *rest: passes.append(layers) or extract(model, words, layers, *rest),
    )
    scene = plot("emotions", Figure(view="compare"), model=tiny_llama, background=BACKGROUND[1:])
    assert passes == [[0, 1, 2, 3]]
    assert json.loads(scene.panels[1].marks[0].picks[2].value)["layer"] == 2


def test_a_sweep_shares_words_survives_a_failure_and_resumes(tiny_llama, planted, tmp_path, command):
    out = tmp_path / "s.h5"
    arguments = ("sweep", "emotions", "--models", f"{tiny_llama},{planted},{tmp_path / 'absent'}", "--out", out)
    status, _, errors = command(*arguments)
    assert status == 1 and "absent" in errors
    with h5py.File(out) as file:
        rows = json.loads(file["rows"][()])
        assert len(file["jobs"]) == 2 and len(file["failures"]) == 1
    assert len(out.with_suffix(".csv").read_text().splitlines()) == len(rows) + 1 == 15
    assert [row["found"] for row in rows[:7]] == [row["found"] for row in rows[7:]]
    assert "2 finished earlier" in command(*arguments)[1]
    scene = plot(out, Figure(view="compare", options={"across": "sweep", "file": str(out)}))
    assert "highest in planted.npy" in scene.sentence


def test_an_interrupted_sweep_resumes_over_revisions(hub, tiny_llama, tmp_path):
    hub.publish("lab/tiny", tiny_llama)
    hub.publish("lab/tiny", toys.save_model(tmp_path / "early", "llama", seed=3)[0], "step1")
    project = open_project("emotions", model="lab/tiny", background=BACKGROUND)
    options = {"revisions": ["step1", "main"], "layers": [0, 2], "shared_words": False}
    task = Task(lambda progress: task.cancel() if progress.message.startswith("Job 2") else None)
    with pytest.raises(Cancelled):
        sweep([project], tmp_path / "s.h5", task=task, **options)
    assert not (tmp_path / "s.h5").exists()
    report = sweep([project], tmp_path / "s.h5", **options)
    assert report.resumed == 1
    assert len({row["norm"] for row in report.rows if row["id"] == "joy"}) == 4


CLUSTER = """
import json, os, signal, sys, threading, time
from distributed import Client, LocalCluster
from conceptlens.engine import open_project, sweep

if __name__ == "__main__":
    model, folder = sys.argv[1:]
    projects = [open_project(name, model=model, seed=seed) for name in ("animals", "emotions") for seed in (0, 1)]
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker():
            while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
                time.sleep(0.01)
            os.kill(pids[busy[0]], signal.SIGKILL)
            killed.append(busy[0])

        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        report = sweep(projects, f"{folder}/cluster.h5", scheduler=cluster.scheduler_address)
    print(json.dumps([len(killed), report.failures, report.rows, sweep(projects, f"{folder}/local.h5").rows]))
"""


def test_a_cluster_with_a_worker_killed_gives_the_local_numbers(planted, tmp_path):
    (script := tmp_path / "cluster.py").write_text(CLUSTER)
    run = subprocess.run([sys.executable, script, planted, tmp_path], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    killed, failures, cluster, local = json.loads(run.stdout)
    assert (killed, failures, len(cluster)) == (1, [], 40)
    for one, other in zip(cluster, local):
        assert one == pytest.approx(other, abs=1e-3)
