"""Sweeps: shared words, failures, resuming and clusters."""

import json
import subprocess
import sys

import h5py
import pytest
import toys

from conceptlens.engine import Figure, Task, open_project, plot, sweep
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
