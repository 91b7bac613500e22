"""One code path on every device. These need no Qt and no network."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
import toys
from pretend_gpu import PretendGpu

from conceptlens.engine import Figure, InputError, Session, Task, open_project
from conceptlens.engine.directions.bench import run_bench
from conceptlens.engine.directions.inputs import Inputs
from conceptlens.engine.geometry import estimators
from conceptlens.engine.registry import CONTROLS, VIEWS
from conceptlens.engine.scenes.export import draw_figure
from conceptlens.engine.spaces.device import available_devices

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
    with PretendGpu(made.device) if pretending else nullcontext():
        yield made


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
    for view in VIEWS.keys() - {"compare", "steering"}:
        assert draw_figure(session, project, Figure(view=view), None, Task()).panels
    for control in CONTROLS:
        assert draw_figure(session, project.with_settings(control=control), Figure(view="simplex"), None, Task()).panels
    assert run_bench(session.study(project, Task()), "bird", Inputs("fish")).scores["probe"].against_random.auc > 0.95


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


def test_an_absent_device_is_refused():
    with pytest.raises(InputError, match=r"Choose from: auto.*cpu"):
        Session("cuda:99")
