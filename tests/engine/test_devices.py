"""One code path on every device. These need no Qt and no network."""

from contextlib import nullcontext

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
from conceptlens.engine.measures.directions.bench import find_direction, run_bench
from conceptlens.engine.measures.directions.inputs import Inputs
from conceptlens.engine.measures.directions.steering import Steerer
from conceptlens.engine.models import loading as models
from conceptlens.engine.models.device import available_devices

DEVICES = ["pretend cuda:0", "pretend mps", *available_devices()[:-1]]
BACKGROUND = tuple(toys.ordinary_words()[::10])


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
        monkeypatch.setattr(models, "free_memory", lambda _: 10**10)
        loader, load_weights = transformers.AutoModelForCausalLM, transformers.AutoModelForCausalLM.from_pretrained
        monkeypatch.setattr(loader, "from_pretrained", lambda path, device_map, **rest: load_weights(path, **rest))
        monkeypatch.setattr(torch, "Event", PretendEvent)
    with PretendGpu(made.device) if pretending else nullcontext():
        yield made


def steering_numbers(session, project):
    """A concept's vector, a direction from prompts, and the logits that it gives."""
    study, vocabulary = (session.study(each, Task()) for each in (project, project.with_settings(layer=None)))
    inputs = Inputs(toward_prompts=("The joy",), away_prompts=("The grief",))
    direction = find_direction(study, "joy", "prompts", inputs)
    logits = Steerer(study, vocabulary, direction, "The day").logits(2).cpu().numpy()
    return session.analyse(project)["joy"].vector, direction.vector, logits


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


@pytest.mark.parametrize("layer", [None, 2])
def test_a_whole_model_on_a_gpu_agrees_with_the_cpu(session, tiny_llama, tmp_path, monkeypatch, layer):
    project = open_project("emotions", model=tiny_llama, layer=layer, background=BACKGROUND)
    ours = steering_numbers(session, project)
    assert models.load_model(project.settings.space, session.device, Task()).device == session.device
    monkeypatch.setenv("CONCEPTLENS_CACHE", str(tmp_path / "another"))
    for found, expected in zip(ours, steering_numbers(Session("cpu"), project), strict=True):
        assert np.linalg.norm(found - expected) < 1e-4 * np.linalg.norm(expected)


def test_the_views_that_run_the_model_on_a_gpu(session, tiny_llama):
    project = open_project("emotions", model=tiny_llama, background=BACKGROUND)
    for view in ("compare", "steering"):
        assert draw_figure(session, project, Figure(view=view), None, Task()).panels


def test_a_model_too_large_for_the_gpu_runs_on_the_cpu(session, tiny_llama, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "free_memory", lambda device: 10**10 if device.type == "cpu" else 1000)
    project, notices = open_project("emotions", model=tiny_llama, layer=2, background=BACKGROUND), []
    assert (
        models.load_model(project.settings.space, session.device, Task(on_notice=notices.append)).device.type == "cpu"
    )
    assert [notice.endswith("so it runs on the CPU.") for notice in notices] == [True]
    ours = steering_numbers(session, project)
    monkeypatch.setenv("CONCEPTLENS_CACHE", str(tmp_path / "another"))
    assert np.allclose(ours[-1], steering_numbers(Session("cpu"), project)[-1], atol=1e-4)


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
