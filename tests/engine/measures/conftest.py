import pytest
from planted_texts import save_knowing


@pytest.fixture
def knowing(tmp_path, monkeypatch):
    return save_knowing(tmp_path, monkeypatch)
