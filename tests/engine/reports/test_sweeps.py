"""Sweeps: shared words, failures, resuming and clusters."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import h5py
import pytest
import toys

from conceptlens.engine import Figure, InputError, Task, open_project, plot, sweep
from conceptlens.engine.base.errors import Cancelled

BACKGROUND = tuple(toys.ordinary_words()[::10])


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


def swept(path):
    with h5py.File(path) as file:
        rows = json.loads(file["rows"][()])
    assert len(path.with_suffix(".csv").read_text().splitlines()) == len(rows) + 1
    return {(Path(row["model"]).name, row["id"]): row for row in rows}


def test_a_mistyped_or_vanished_model_loses_no_finished_job(command, tiny_llama, planted, tmp_path):
    out, model = tmp_path / "s.h5", shutil.copytree(tiny_llama, tmp_path / "model")
    assert command("sweep", "emotions", "--models", f"{planted},{model}", "--out", out)[0] == 0
    finished = swept(out)
    shutil.rmtree(model)
    for models, status in ((f"{planted},{tmp_path / 'modle'}", 1), (f"{planted},{model}", 1), (model, 2)):
        assert command("sweep", "emotions", "--models", models, "--out", out)[0] == status
        assert swept(out) == finished
    assert command("sweep", "emotions", "--models", planted, "--out", out, "--force")[0] == 0
    assert len(swept(out)) == 7 and not out.with_name("s.h5.parts").exists()


def test_jobs_of_another_seed_are_neither_mixed_in_nor_lost(command, tiny_llama, planted, tmp_path):
    out = tmp_path / "s.h5"
    for model in (planted, tiny_llama):
        assert command("sweep", "emotions", "--models", model, "--all-words", "--out", out)[0] == 0
    finished = swept(out)
    status, _, errors = command("sweep", "emotions", "--models", planted, "--seed", 1, "--out", out)
    assert (status, len(finished)) == (2, 14) and "--force" in errors and swept(out) == finished


def test_a_failed_run_keeps_the_jobs_of_an_interrupted_one(planted, tmp_path):
    projects = [open_project(name, model=planted) for name in ("emotions", "animals")]
    task = Task(lambda progress: task.cancel() if progress.message.startswith("Job 2") else None)
    with pytest.raises(Cancelled):
        sweep(projects, tmp_path / "s.h5", task=task)
    with pytest.raises(InputError, match="Every job failed"):
        sweep(projects, tmp_path / "s.h5", models=[str(tmp_path / "absent")])
    assert sweep(projects, tmp_path / "s.h5").resumed == 1


def test_a_project_with_a_saved_figure(planted, tmp_path):
    project = replace(open_project("emotions", model=planted), figures=(Figure(name="f", options={"a": "b"}),))
    assert len(sweep([project], tmp_path / "s.h5").rows) == 7


def test_the_real_command_on_a_real_scheduler(planted, tmp_path):
    dask, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    programs = [
        subprocess.Popen([*dask, *arguments, *local], stderr=subprocess.DEVNULL, cwd=tmp_path)
        for arguments in (["scheduler", "--port", "0"], ["worker", "--nthreads", "1", "--no-nanny"])
    ]
    try:
        while not (file.exists() and file.read_text().endswith("}")):
            assert programs[0].poll() is None
            time.sleep(0.1)
        flags = ["--model", planted, "--scheduler", json.loads(file.read_text())["address"], "--out", tmp_path / "s.h5"]
        arguments = [sys.executable, "-m", "conceptlens.main", "sweep", "emotions", *flags]
        run = subprocess.run(arguments, capture_output=True, text=True, timeout=200)
    finally:
        for program in programs:
            program.kill()
            program.wait()
    assert run.returncode == 0, run.stderr
    assert swept(tmp_path / "s.h5")["planted.npy", "joy"]["verdict"] == "distinct"
