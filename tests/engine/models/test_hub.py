import re
import threading
import time
from pathlib import Path

import pytest
import torch
import toys
from filelock import FileLock

from conceptlens.engine import InputError, Session, Settings, Task, analyse
from conceptlens.engine.base.errors import Cancelled, LargeDownload
from conceptlens.engine.models.cache import cache_entries
from conceptlens.engine.models.hub import HubCheckpoint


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


@pytest.mark.parametrize("layer", [None, 1])
def test_a_forbidden_download_is_no_network_fault(hub, expected, layer):
    hub.forbidden = True
    with pytest.raises(InputError, match=r"Access to lab/tiny is denied.*hf auth login"):
        Session("cpu").space(Settings(model="lab/tiny", layer=layer).space, Task())


def test_abandoned_downloads_are_listed_and_removed(hub, expected, tmp_path, command):
    with pytest.raises(LargeDownload):
        rows("lab/tiny", Task(download_limit=1000))
    (entry,), store = cache_entries(), tmp_path / "hub-cache"
    (entry.folder / "head.download").write_bytes(bytes(2_000_000))
    abandoned, running = (store / "models--lab--tiny/blobs" / f"{etag}.1a2b.incomplete" for etag in ("aa", "bb"))
    abandoned.write_bytes(bytes(5_000_000))
    assert re.search(r"lab/tiny .* 7(\.0)? MB", command("cache")[1])
    running.touch()
    with FileLock(store / ".locks/models--lab--tiny/bb.lock"):
        assert command("cache", "--remove", "lab/tiny")[0] == 0
    assert not cache_entries() and not abandoned.exists() and running.exists()


@pytest.fixture(params=["http", "xet"])
def large(request, hub, tmp_path):
    """The weights of a model that takes a second or two to arrive."""
    hub.publish("lab/large", toys.save_model(tmp_path / "large", "llama", intermediate_size=30_000)[0])
    hub.xet, hub.delay = request.param == "xet", 0.003
    return tmp_path / "large" / "model.safetensors"


def test_a_whole_download_shows_true_progress(hub, large):
    seen = []
    path = HubCheckpoint("lab/large", "main", Task(seen.append)).path(large.name)
    assert path.read_bytes() == large.read_bytes() and (hub.weight_bytes_sent == 0) == hub.xet
    done = [progress.done for progress in seen if progress.total == large.stat().st_size]
    assert done == sorted(done) and any(0 < each < large.stat().st_size for each in done)


def test_cancel_stops_a_whole_download(hub, large, tmp_path):
    hub.delay, task = 0.02, Task()
    task.on_progress = lambda _: hub.last_piece and task.cancel()
    with pytest.raises(Cancelled):
        HubCheckpoint("lab/large", "main", task).path(large.name)
    for thread in threading.enumerate():
        if thread.name == "download":
            thread.join(20)
    assert not list((tmp_path / "hub-cache").rglob("blobs/*"))
