import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import diskcache
import numpy as np
import pytest

from infolens.backbones.backbone import load_backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed
from tests.backbones.tiny import save_resnet


def images_seen(backbone):
    seen = []
    backbone.network.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs[0]))
    return seen


def test_only_new_images_pass_through_the_backbone(tiny_backbone, tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (70, 12, 20, 3), dtype=np.uint8)
    first = embed(load_backbone(tiny_backbone), images[:66], EmbeddingCache(tmp_path))
    backbone = load_backbone(tiny_backbone)
    seen = images_seen(backbone)
    again = embed(backbone, images[::-1], EmbeddingCache(tmp_path))
    assert len(seen) == 4
    np.testing.assert_array_equal(again[::-1][:66], first)


@pytest.mark.parametrize("change", [{"seed": 1}, {"size": 20}, {"image_mean": [0, 0, 0]}])
def test_a_changed_backbone_of_the_same_name_shares_nothing(tmp_path, change):
    images, cache = np.full((1, 8, 8, 1), 9, np.uint8), EmbeddingCache(tmp_path)
    before = embed(load_backbone(str(save_resnet(tmp_path / "model"))), images, cache)
    after = embed(load_backbone(str(save_resnet(tmp_path / "model", **change))), images, cache)
    assert not np.allclose(before, after)


def test_the_limit_drops_what_has_gone_unused_for_longest(tmp_path):
    cache = EmbeddingCache(tmp_path, most_bytes=200_000)
    for number in range(40):
        cache.write({bytes([number]): np.full(2000, number)})
        cache.read([bytes([0])])
    assert sum(file.stat().st_size for file in cache.path.iterdir()) < 220_000
    assert list(cache.read([bytes([number]) for number in (0, 1, 39)])) == [b"\0", bytes([39])]


def test_writers_with_connections_of_their_own_lose_nothing(tmp_path):
    def write(writer):
        cache = EmbeddingCache(tmp_path)
        for number in range(10):
            cache.write({bytes([writer, number]): np.array([writer, number])})
        return cache.notes

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(write, range(3))) == [[], [], []]
    keys = [bytes([writer, number]) for writer in range(3) for number in range(10)]
    found = EmbeddingCache(tmp_path).read(keys)
    assert [found[key].tolist() for key in keys] == [list(key) for key in keys]


@pytest.mark.parametrize("blocked", ["folder", "folder/embeddings-2/cache.db"])
def test_an_unusable_store_is_one_note(tiny_backbone, tmp_path, monkeypatch, blocked):
    (tmp_path / blocked).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / blocked).write_text("This is neither a folder nor a database." * 10)
    monkeypatch.setenv("INFOLENS_CACHE", str(tmp_path / "folder"))
    cache, backbone = EmbeddingCache(), load_backbone(tiny_backbone)
    images = np.ones((2, 8, 8, 3), np.uint8)
    np.testing.assert_array_equal(
        embed(backbone, images, cache), embed(backbone, images[:1])[[0, 0]]
    )
    assert [note.kind for note in cache.notes] == ["cache-unusable"]


def change_rows(cache, assignments, *values):
    with closing(sqlite3.connect(cache.path / "cache.db")) as store, store:
        assert store.execute(f"UPDATE Cache SET {assignments}", values).rowcount


@pytest.mark.parametrize(
    "damage",
    [
        lambda value: value[8:],
        lambda value: b"\xff" * 8 + value[8:],
        lambda value: bytes([value[0] ^ 1]) + value[1:],
        lambda value: "text",
    ],
)
def test_a_damaged_vector_is_embedded_again_and_mended(tiny_backbone, tmp_path, damage):
    backbone, cache = load_backbone(tiny_backbone), EmbeddingCache(tmp_path)
    images = np.ones((1, 8, 8, 3), np.uint8)
    expected = embed(backbone, images, cache)
    with closing(sqlite3.connect(cache.path / "cache.db")) as store:
        [(value,)] = store.execute("SELECT value FROM Cache")
    change_rows(cache, "value = ?", damage(value))
    seen = images_seen(backbone)
    for _ in range(2):
        np.testing.assert_array_equal(embed(backbone, images, cache), expected)
    assert (len(seen), cache.notes) == (1, [])


def test_no_row_gets_code_run_or_a_file_deleted(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    cache, kept, trap = EmbeddingCache(tmp_path), tmp_path / "kept", pickle.dumps(Trap())
    kept.write_bytes(trap)
    cache.write({b"a": np.ones(2), b"b": np.ones(2)})
    change_rows(
        cache, "mode = ?, value = ?, filename = ?", diskcache.core.MODE_PICKLE, trap, str(kept)
    )
    change_rows(cache, "key = ?, raw = 0 WHERE key = ?", trap, b"b")
    full = EmbeddingCache(tmp_path, most_bytes=1)
    assert full.read([b"a", b"b"]) == {}
    full.write({b"a": np.ones(2)})
    assert (kept.exists(), (tmp_path / "ran").exists(), full.notes) == (True, False, [])
