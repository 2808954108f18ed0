"""Analyses and predictions on a cluster. Its workers are threads, which need not load PyTorch."""

import shutil
from importlib import import_module
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_worker

import infolens as il
from infolens.backbones import precision
from infolens.backbones.audio import AudioBackbone
from infolens.backbones.backbone import Backbone, load_backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed
from infolens.backbones.text import TextEncoder
from infolens.core.cluster.spreading import on_a_worker, spreading
from infolens.core.progress import silent
from infolens.kinds.audio.kind import Audio
from infolens.kinds.image import originals
from tests.analysed import analysed, json_of
from tests.backbones.tiny import save_resnet, save_text_encoder, save_whisper
from tests.kinds.test_audio import encoded, whistle
from tests.kinds.test_text import WORDS, reviews
from tests.pictures import bars, write_class_folders

IMAGES, LABELS = bars(80, side=16)


@pytest.fixture(scope="module")
def client():
    here = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **here) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def on_workers(monkeypatch, tmp_path):
    """From its call on, the cache is empty, and a list tells what the workers do with examples."""

    def start():
        monkeypatch.setenv("INFOLENS_CACHE", str(tmp_path / "cache"))
        done = []

        def watch(owner, name):
            real = getattr(owner, name)

            def watched(*arguments, **options):
                if is_worker():
                    done.append(f"{owner.__name__}.{name}")
                return real(*arguments, **options)

            monkeypatch.setattr(owner, name, watched)

        for backbone in Backbone, TextEncoder, AudioBackbone:
            watch(backbone, "infer")
        watch(Audio, "open")
        watch(originals.FileOriginal, "__init__")
        return done

    return start


def is_worker():
    try:
        return bool(get_worker())
    except ValueError:
        return False


def images(folder):
    write_class_folders(folder / "data", IMAGES, LABELS)
    (folder / "data" / "lying" / "damaged.png").write_bytes(b"no image")
    options = {"representations": ["rgb"], "score": "omi", "effort": "minimal"}
    return folder / "data", options | {"backbones": save_resnet(folder / "resnet")}


def texts_and_clips(folder):
    table, rng = reviews(70), np.random.default_rng(0)
    table["clip"] = [f"{row}.wav" for row in table.index]
    is_high = table.index % 4 < 2
    table["y"] += np.where(is_high, ", high", ", low")  # So the model needs both columns.
    for name, high in zip(table["clip"], is_high, strict=True):
        (folder / name).write_bytes(encoded(whistle(rng, high)))
    table.loc[3, "clip"] = None
    (folder / "66.wav").write_bytes(b"no sound")
    table.to_csv(folder / "data.csv", index=False)
    backbones = [save_text_encoder(folder / "bert", WORDS), str(save_whisper(folder / "whisper"))]
    return folder / "data.csv", {"target": "y", "backbones": backbones, "effort": "quick"}


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
@pytest.mark.parametrize(
    ("make", "spread"),
    [
        (images, {"FileOriginal.__init__", "Backbone.infer"}),
        (texts_and_clips, {"Audio.open", "TextEncoder.infer", "AudioBackbone.infer"}),
    ],
)
def test_results_are_those_without_a_cluster(make, spread, client, on_workers, tmp_path):
    data, options = make(tmp_path)
    alone = analysed(data, **options)
    expected = alone.model.predict_proba(data)
    done = on_workers()
    analysis = analysed(data, **options, scheduler=client)
    assert set(done) == spread
    assert (analysis.metrics, analysis.notes) == (alone.metrics, alone.notes)

    model = analysis.model
    for is_cached in False, True:
        done.clear()
        with pytest.warns(il.InfolensWarning, match="has no prediction"):
            found = model.predict_proba(data, scheduler=client.scheduler.address)
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert bool(done) != is_cached


def test_an_interrupted_embedding_resumes(client, on_workers, tiny_backbone, tmp_path, monkeypatch):
    backbone, cache = load_backbone(tiny_backbone), EmbeddingCache(tmp_path)
    monkeypatch.setattr(Backbone, "values_a_batch", IMAGES[0].size)
    expected, done = embed(backbone, IMAGES), on_workers()

    def interrupted():
        yield from IMAGES[:60]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), spreading(client, silent):
        embed(backbone, interrupted(), cache)
    with spreading(client, silent):
        np.testing.assert_array_equal(embed(backbone, IMAGES, cache), expected)
    # Only the four images that each worker had in hand may have been embedded twice.
    assert len(IMAGES) <= len(done) <= len(IMAGES) + 2 * 4


@pytest.mark.parametrize(("gains", "used"), [([True], True), ([True, False], False)])
def test_bfloat16_is_used_only_if_every_worker_gains(gains, used, client, monkeypatch):
    answers = cycle(gains)
    monkeypatch.setattr(precision, "gains_from_bfloat16", lambda device: next(answers))
    with spreading(client, silent):
        assert precision.uses_bfloat16("resnet", "cpu") is used
        assert not precision.uses_bfloat16("wav2vec2", "cpu")


@pytest.mark.parametrize(
    ("spoil", "cause"), [(shutil.rmtree, "no folder"), (lambda f: save_resnet(f, 1), "other files")]
)
def test_a_worker_that_lacks_the_backbone_is_named(spoil, cause, client, tmp_path):
    backbone = load_backbone(str(save_resnet(tmp_path)))
    spoil(tmp_path)
    named = f"worker tcp://127.0.0.1:.* {cause} for the backbone"
    with pytest.raises(il.InputError, match=named), spreading(client, silent):
        embed(backbone, IMAGES[:1])


def test_a_module_that_a_worker_lacks_is_named(client):
    with pytest.raises(il.InputError, match=r"'absent'\. Install"), spreading(client, silent):
        on_a_worker(import_module, "absent")


def test_a_plain_table_has_nothing_to_spread_and_its_model_outlives_the_cluster(client):
    table = pd.DataFrame({"x": np.arange(40) % 7, "y": np.arange(40) % 9 > 3})
    with Client(client.scheduler.address, set_as_default=False) as brief:
        analysis = analysed(table, "y", effort="quick", scheduler=brief)
    assert "had nothing to spread" in str(json_of(analysis)["notes"])
    with pytest.warns(il.InfolensWarning, match="cluster is gone"):
        model = analysis.model
    expected = model.predict_proba(table)
    with pytest.warns(il.InfolensWarning, match="had nothing to spread"):
        np.testing.assert_array_equal(model.predict_proba(table, scheduler=client), expected)
