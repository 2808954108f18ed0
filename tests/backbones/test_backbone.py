import json
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers

from infolens import InputError
from infolens.backbones import tuning
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from tests.backbones.tiny import MEAN, STD, TRANSFORMER, save, save_resnet


def pictures(count=3, side=16):
    return np.random.default_rng(0).integers(0, 256, (count, side, side, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("settings", "normalise"),
    [
        ({}, lambda x: (x / 255 - MEAN) / STD),
        ({"do_normalize": False}, lambda x: x / 255),
        ({"do_rescale": False}, lambda x: (x - MEAN) / STD),
        ({"image_processor_type": "OfItsOwn"}, lambda x: (x / 255 - MEAN) / STD),
    ],
)
def test_an_embedding_starts_with_the_models_own_output(tmp_path, settings, normalise):
    folder = save_resnet(tmp_path, **settings)
    batch = torch.tensor(normalise(pictures().astype(float))).float().movedim(-1, 1)
    expected = transformers.AutoModel.from_pretrained(folder)(batch).pooler_output.flatten(1)
    found = embed(load_backbone(str(folder)), pictures())
    np.testing.assert_allclose(found[:, :16], expected.detach(), rtol=1e-3, atol=1e-4)


def test_grey_is_three_equal_channels(tiny_backbone):
    backbone, grey = load_backbone(tiny_backbone), pictures(side=9)[..., :1]
    np.testing.assert_array_equal(embed(backbone, grey), embed(backbone, grey.repeat(3, axis=-1)))


def test_a_transformer_runs_at_half_size_and_its_multiplications_are_counted(tmp_path):
    config = transformers.ViTConfig(**TRANSFORMER, image_size=224, patch_size=16)
    backbone = load_backbone(str(save(tmp_path, config, size={"height": 224, "width": 224})))
    assert backbone.side == 112
    tokens, width = 50, 8
    layer = tokens * (4 * width * width + 2 * width * 16) + 2 * tokens * tokens * width
    patches, pooler = 49 * 16 * 16 * 3 * width, width * width
    assert backbone.multiplications == patches + 4 * layer + pooler
    assert embed(backbone, pictures()).shape == (3, width + 2 * 4 * width)
    assert backbone.feature_weights.sum() == pytest.approx(1)


def test_a_model_that_takes_only_its_own_size_gets_it(tmp_path):
    config = transformers.SwinConfig(embed_dim=4, depths=[1] * 4, num_heads=[1] * 4)
    assert load_backbone(str(save(tmp_path, config, size=224))).side == 224


def test_a_masked_autoencoder_sees_every_patch_in_its_place(tmp_path):
    config = transformers.ViTMAEConfig(**TRANSFORMER, image_size=16, patch_size=4)
    backbone = load_backbone(str(save(tmp_path, config)))
    np.testing.assert_array_equal(embed(backbone, pictures()), embed(backbone, pictures()))


def test_a_missing_normalisation_is_told(tiny_backbone, tmp_path):
    folder = shutil.copytree(tiny_backbone, tmp_path / "copy")
    (folder / "preprocessor_config.json").unlink()
    assert [note.kind for note in load_backbone(str(folder)).notes] == ["assumed-normalisation"]
    assert load_backbone(tiny_backbone).notes == ()


def pickled(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")


def truncated(folder):
    (folder / "model.safetensors").write_bytes(b"\x10")


def with_its_own_code(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))


def of_text(folder):
    save(folder, transformers.BertConfig(**TRANSFORMER, vocab_size=10))


def with_another_models_weights(folder):
    transformers.ViTConfig(**TRANSFORMER).save_pretrained(folder)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (pickled, "safetensors"),
        (truncated, "damaged or incomplete"),
        (with_its_own_code, "custom code"),
        (of_text, "does not take images"),
        (with_another_models_weights, "weights are not those"),
        (lambda folder: (folder / "config.json").unlink(), "has no config.json"),
    ],
)
def test_an_unusable_folder_is_refused_with_the_cause(tiny_backbone, tmp_path, spoil, cause):
    folder = Path(shutil.copytree(tiny_backbone, tmp_path / "copy"))
    spoil(folder)
    with pytest.raises(InputError, match=cause):
        load_backbone(str(folder))
    assert not (folder / "ran").exists()


def test_the_cpu_takes_over_from_a_device_that_lacks_an_operator(tiny_backbone, monkeypatch):
    def only_on_the_cpu(_, inputs):
        if inputs[0].device.type != "cpu":
            raise NotImplementedError("aten::upsample_bicubic2d.out")

    backbone = load_backbone(tiny_backbone)
    backbone.network.register_forward_pre_hook(only_on_the_cpu)
    monkeypatch.setattr(backbone.network, "to", lambda _: backbone.network)
    expected = embed(backbone, pictures(), device="cpu")
    np.testing.assert_array_equal(embed(backbone, pictures(), device="meta"), expected)


def test_fine_tuning_also_starts_again_on_the_cpu(tiny_backbone, monkeypatch):
    train = Mock(side_effect=[NotImplementedError, Mock()])
    monkeypatch.setattr(tuning, "train", train)
    examples = SimpleNamespace(device=torch.device("mps"), outputs=2)
    tuning.fine_tune(load_backbone(tiny_backbone), examples, np.arange(4), epochs=1, seed=0)
    assert [call.args[1].device.type for call in train.call_args_list] == ["mps", "cpu"]


def test_weights_stay_contiguous_where_there_is_mps(tiny_backbone, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert all(each.is_contiguous() for each in load_backbone(tiny_backbone).network.parameters())
