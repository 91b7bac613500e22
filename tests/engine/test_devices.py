"""One code path on every device. These need no Qt and no network."""

from contextlib import nullcontext

import device_work
import numpy as np
import pytest
import torch
import toys
import transformers
from pretend_gpu import PretendEvent, PretendGpu

from conceptlens.engine import Figure, InputError, Session, Task, open_project
from conceptlens.engine.base.registry import CONTROLS, VIEWS
from conceptlens.engine.figures import draw_figure
from conceptlens.engine.geometry import estimators
from conceptlens.engine.measures.directions.bench import run_bench
from conceptlens.engine.measures.directions.inputs import Inputs
from conceptlens.engine.measures.views.transfer import transfer_to
from conceptlens.engine.models import loading as models
from conceptlens.engine.models.device import available_devices

DEVICES = ["pretend cuda:0", "pretend mps", *available_devices()[:-1]]


@pytest.fixture(params=DEVICES)
def session(request, monkeypatch, empty_cache):
    """On each GPU that is present, and on two pretend ones."""
    pretending = request.param.startswith("pretend")
    made = Session("cpu" if pretending else request.param)
    if pretending:
        made.device = torch.device(request.param.split()[1])
        load = made._load

        def load_there(*arguments):
            with PretendGpu(made.device):
                load(*arguments)

        monkeypatch.setattr(made, "_load", load_there)
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (10**10, 10**10))
        for name, answer in {
            "empty_cache": None,
            "recommended_max_memory": 10**10,
            "driver_allocated_memory": 0,
        }.items():
            monkeypatch.setattr(torch.mps, name, lambda answer=answer: answer)
        loader, load_weights = transformers.AutoModelForCausalLM, transformers.AutoModelForCausalLM.from_pretrained
        monkeypatch.setattr(loader, "from_pretrained", lambda path, device_map, **rest: load_weights(path, **rest))
        monkeypatch.setattr(torch, "Event", PretendEvent)
    with PretendGpu(made.device) if pretending else nullcontext():
        yield made


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return device_work.save_model(tmp_path_factory.mktemp("gemma"), **device_work.TINY)


@pytest.fixture(scope="module")
def on_the_cpu(model):
    session = Session("cpu")
    return {name: device_work.numbers_of(name, session, model, 2) for name in device_work.WORK}


@pytest.mark.parametrize("product", ["causal", "euclidean"])
def test_a_gpu_agrees_with_the_cpu(session, planted, tmp_path, monkeypatch, product):
    project = open_project("animals", model=planted, product=product)
    ours = session.analyse(project)
    monkeypatch.setenv("CONCEPTLENS_CACHE", str(tmp_path / "another"))
    reference = Session("cpu").analyse(project)
    assert (ours.space.device, reference.space.device) == (str(session.device), "cpu")
    for found, expected in zip(ours.concepts.values(), reference.concepts.values()):
        assert np.linalg.norm(found.vector - expected.vector) < 1e-4 * expected.norm
        assert found.verdict.badge == expected.verdict.badge
        for test in ("coherent", "distinct"):
            if outcome := getattr(expected.verdict, test):
                assert getattr(found.verdict, test).observed == pytest.approx(outcome.observed, abs=1e-4)
    assert [edge.related.observed for edge in ours.edges.values()] == pytest.approx(
        [edge.related.observed for edge in reference.edges.values()], abs=1e-4
    )


def test_large_concepts_on_a_gpu(session):
    rows = torch.randn(900, 600, generator=torch.Generator().manual_seed(0)) * torch.linspace(0.2, 2, 600) + 0.3
    sets = [np.arange(size) for size in (520, 700, 900)]
    assert torch.allclose(estimators.lda(rows.to(session.device), sets).cpu(), estimators.lda(rows, sets), atol=1e-4)


def test_every_view_control_and_source_on_a_gpu(session, planted):
    project = open_project("animals", model=planted)
    for view in VIEWS.keys() - {"compare", "steering", "use", "transfer"}:
        assert draw_figure(session, project, Figure(view=view), None, Task()).panels
    lists = [{name: toys.words_of("animals", name)[half::2] for name in ("bird", "fish")} for half in (0, 1)]
    fitted, scored = (open_project(half, model=planted) for half in lists)
    assert transfer_to(session.study(fitted, Task()), scored).concepts[0].verdict == "transfers"
    for control in CONTROLS:
        assert draw_figure(session, project.with_settings(control=control), Figure(view="simplex"), None, Task()).panels
    assert run_bench(session.study(project, Task()), "bird", Inputs("fish")).scores["probe"].against_random.auc > 0.95


def test_the_work_on_a_whole_model_agrees_with_the_cpu(on_the_cpu, session, model):
    assert len(on_the_cpu["use"]["use.layers.recovered"]) == 3 and "steering.search.tried.kl" in on_the_cpu["steering"]
    for name, expected in on_the_cpu.items():
        gap, field = device_work.worst_gap(device_work.numbers_of(name, session, model, 2), expected)
        assert gap < 1e-3, field
    assert [loaded.device.type for loaded in models._loaded.values()] == [session.device.type]


def test_the_check_sees_a_wrong_layer(on_the_cpu, model):
    wrong = device_work.numbers_of("shape", Session("cpu"), model, 3)
    assert device_work.worst_gap(wrong, on_the_cpu["shape"])[0] > 0.1


def test_a_model_too_large_for_the_gpu_runs_on_the_cpu(on_the_cpu, session, model, monkeypatch):
    monkeypatch.setattr(models, "free_memory", lambda device: 10**10 if device.type == "cpu" else 1000)
    notices = []
    for name in ("use", "steering"):
        found = device_work.numbers_of(name, session, model, 2, Task(on_notice=notices.append))
        assert device_work.worst_gap(found, on_the_cpu[name])[0] < 1e-3
    assert [notice.endswith("so it runs on the CPU.") for notice in notices] == [True]


@pytest.mark.parametrize("session", DEVICES[:1], indirect=True)
def test_more_concepts_in_a_family_need_hardly_more_calls(session, planted):
    def calls(children):
        words = np.random.default_rng(children).permutation(toys.ordinary_words()).tolist()
        lists = {f"list {at}": words[8 * at : 8 * at + 8] for at in range(children)}
        before = PretendGpu.calls
        session.analyse(open_project(lists, model=planted))
        return PretendGpu.calls - before

    calls(3)  # prepares the background
    assert calls(60) - calls(12) <= 8 * 48


def test_work_goes_on_on_the_cpu_when_the_gpu_is_full():
    session, notices = Session("cpu"), []
    session.device = torch.device("cuda:0")

    def work():
        if session.device.type != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return "done"

    assert session.run(work, Task(on_notice=notices.append)) == "done"
    assert "ran out" in notices[0]


def test_coordinates_are_found_on_the_cpu_when_the_gpu_is_full(session, planted, monkeypatch):
    analysis, notices, eigh = session.analyse(open_project("animals", model=planted)), [], torch.linalg.eigh
    attempts = iter([True, False])

    def full_at_first(matrix):
        if next(attempts):
            raise torch.OutOfMemoryError("CUDA out of memory")
        return eigh(matrix)

    monkeypatch.setattr(torch.linalg, "eigh", full_at_first)
    whitened = (np.load(planted) - analysis.mean) @ analysis.basis.whitener(Task(on_notice=notices.append))
    assert np.allclose(np.cov(whitened.T, bias=True), np.eye(toys.WIDTH), atol=1e-4)
    assert ["ran out" in notice for notice in notices] == [True]


def test_an_absent_device_is_refused():
    with pytest.raises(InputError, match=r"Choose from: auto.*cpu"):
        Session("cuda:99")
