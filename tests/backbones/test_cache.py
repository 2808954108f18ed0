from concurrent.futures import ThreadPoolExecutor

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
    assert cache.path.stat().st_size < 220_000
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


@pytest.mark.parametrize("blocked", ["folder", "folder/embeddings-1.sqlite"])
def test_an_unusable_store_is_one_note(tiny_backbone, tmp_path, monkeypatch, blocked):
    (tmp_path / blocked).parent.mkdir(exist_ok=True)
    (tmp_path / blocked).write_text("This is neither a folder nor a database." * 10)
    monkeypatch.setenv("INFOLENS_CACHE", str(tmp_path / "folder"))
    cache, backbone = EmbeddingCache(), load_backbone(tiny_backbone)
    images = np.ones((2, 8, 8, 3), np.uint8)
    np.testing.assert_array_equal(
        embed(backbone, images, cache), embed(backbone, images[:1])[[0, 0]]
    )
    assert [note.kind for note in cache.notes] == ["cache-unusable"]
