import pytest

from infolens.data.tables import cells, parquet, text


@pytest.fixture
def small_batches(monkeypatch):
    """A few hundred rows then come in several batches."""
    monkeypatch.setattr(text, "_HEAD_CHARACTERS", 500)
    monkeypatch.setattr(text, "_batch_characters", lambda head: 2000)
    monkeypatch.setattr(cells, "BATCH_BYTES", 4000)
    monkeypatch.setattr(parquet, "_FEWEST_ROWS", 50)
