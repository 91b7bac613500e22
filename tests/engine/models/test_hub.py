import threading
import time
from pathlib import Path

import pytest
import torch
import toys

from conceptlens.engine import InputError, Session, Settings, Task, analyse
from conceptlens.engine.base.errors import Cancelled, LargeDownload


def rows(model, task=None):
    return Session("cpu").space(Settings(model=model).space, task or Task()).matrix


@pytest.fixture
def expected(hub, tiny_llama):
    hub.publish("lab/tiny", tiny_llama)
    return toys.make_model("llama").lm_head.weight[: len(toys.tokenizer())]


def test_only_the_head_is_downloaded_and_a_second_start_needs_no_network(hub, tmp_path):
    folder, model = toys.save_model(tmp_path / "big", "llama", intermediate_size=4000, shard="2MB")
    hub.publish("lab/big", folder)
    first = rows("lab/big")
    assert torch.equal(first, model.lm_head.weight[: len(first)])
    assert hub.weight_bytes_sent < sum(path.stat().st_size for path in Path(folder).glob("*.safetensors")) / 5
    hub.stop()
    assert torch.equal(rows("lab/big"), first)


def test_a_revision_is_its_own_model(hub, expected, tmp_path):
    folder, early = toys.save_model(tmp_path / "early", "llama", seed=5)
    commit = hub.publish("lab/tiny", folder, "step100")
    assert torch.equal(rows("lab/tiny"), expected)
    assert torch.equal(rows("lab/tiny@step100"), early.lm_head.weight[: len(expected)])
    assert analyse("emotions", model="lab/tiny", revision="step100", verdicts=False).space.revision == commit
    hub.stop()
    assert torch.equal(rows(f"lab/tiny@{commit}"), early.lm_head.weight[: len(expected)])


@pytest.mark.parametrize(("fault", "value"), [("cut_after", 90_000), ("ranges", False), ("rate_limited", 1)])
def test_a_download_survives(hub, expected, fault, value):
    setattr(hub, fault, value)
    assert torch.equal(rows("lab/tiny"), expected)


def test_a_download_resumes_in_a_later_run(hub, expected):
    hub.cut_after = 200_000

    def cut_for_good(progress):
        hub.cut_after = 0 if "unembedding" in progress.message else hub.cut_after

    with pytest.raises(InputError, match="keeps being cut"):
        rows("lab/tiny", Task(cut_for_good))
    hub.cut_after, hub.weight_bytes_sent = None, 0
    assert torch.equal(rows("lab/tiny"), expected)
    assert hub.weight_bytes_sent < expected.nbytes


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("lab/absent", "not found"),
        ("lab/tiny@absent", "no such revision"),
        ("no such/thing!", "not a folder"),
        ("./absent", "no model at"),
    ],
)
def test_a_wrong_name(expected, model, message):
    with pytest.raises(InputError, match=message):
        rows(model)


def test_a_gated_model_says_how_to_log_in(hub, expected):
    hub.gated = True
    with pytest.raises(InputError, match=r"gated.*hf auth login"):
        rows("lab/tiny")


def test_no_network(hub, expected):
    hub.stop()
    with pytest.raises(InputError, match="Cannot reach the hub"):
        rows("lab/tiny")


def test_a_large_download_waits_for_consent(hub, expected):
    with pytest.raises(LargeDownload) as asked:
        rows("lab/tiny", Task(download_limit=1000))
    assert asked.value.size == expected.nbytes + 20 * 32 * 4


def test_cancel_does_not_wait_for_a_stalled_server(hub, expected):
    hub.flowing.clear()
    session, task = Session("cpu"), Task()
    threading.Timer(0.5, task.cancel).start()
    with pytest.raises(Cancelled):
        session.space(Settings(model="lab/tiny").space, task)
    assert any(thread.name == "space" for thread in threading.enumerate())
    session.cancel_loading()
    hub.flowing.set()
    while any(thread.name == "space" for thread in threading.enumerate()):
        time.sleep(0.02)
    assert torch.equal(rows("lab/tiny"), expected)


def test_a_layer_downloads_the_whole_model_once(hub, expected):
    with pytest.raises(LargeDownload, match="The whole of lab/tiny"):
        Session("cpu").space(Settings(model="lab/tiny", layer=1).space, Task(download_limit=1000))
    first = Session("cpu").space(Settings(model="lab/tiny", layer=1).space, Task()).matrix
    hub.stop()
    assert torch.equal(Session("cpu").space(Settings(model="lab/tiny", layer=1).space, Task()).matrix, first)
