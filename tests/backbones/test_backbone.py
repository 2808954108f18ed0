import json
import os
import shutil
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants, errors, file_download
from sklearn.datasets import load_sample_images

from infolens import InputError
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from infolens.backbones.hub import HubUnreachableError, backbone_folder
from infolens.core.progress import silent
from tests.backbones.tiny import MEAN, STD, TRANSFORMER, save, save_resnet


def pictures(count=3, side=16):
    return np.random.default_rng(0).integers(0, 256, (count, side, side, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("settings", "normalise"),
    [
        ({}, lambda x: (x / 255 - MEAN) / STD),
        ({"do_normalize": False}, lambda x: x / 255),
        ({"do_rescale": False}, lambda x: (x - MEAN) / STD),
        ({"do_flip_channel_order": True}, lambda x: x[..., ::-1] / 255),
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


def test_a_model_of_images_and_text_gives_its_half_for_images(tmp_path):
    vision = TRANSFORMER | {"image_size": 16, "patch_size": 4}
    config = transformers.CLIPConfig(text_config=TRANSFORMER, vision_config=vision)
    assert embed(load_backbone(str(save(tmp_path, config))), pictures()).shape == (3, 72)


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
        (truncated, "cannot be used"),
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


def test_a_name_fails_cleanly_offline_and_so_does_a_missing_folder():
    with pytest.raises(HubUnreachableError, match="cannot be reached"):
        load_backbone("microsoft/resnet-18")
    with pytest.raises(InputError, match="is not a folder"):
        load_backbone("./no/such/folder")


def test_a_stored_model_that_lacks_a_preprocessor_file_is_found_offline(tmp_path, monkeypatch):
    commit, stored = "a" * 40, tmp_path / "models--someone--model"
    snapshot = stored / "snapshots" / commit
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").write_text("{}")
    (snapshot / "model.safetensors").touch()
    (stored / "refs").mkdir()
    (stored / "refs" / "main").write_text(commit)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    answer = Mock(headers={"X-Repo-Commit": commit})
    no_such_file = Mock(side_effect=errors.RemoteEntryNotFoundError("404", response=answer))

    with monkeypatch.context() as online:
        online.setattr(huggingface_hub, "get_hf_file_metadata", no_such_file)
        online.setattr(file_download, "get_hf_file_metadata", no_such_file)
        assert backbone_folder("someone/model", silent) == snapshot
    assert backbone_folder("someone/model", silent) == snapshot


def test_a_real_backbone_is_announced_downloaded_and_then_found_offline(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", os.environ["USERS_HF_HUB_OFFLINE"] != "0")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    heard = []
    try:
        folder = backbone_folder("microsoft/resnet-18", lambda *report: heard.append(report[-1]))
    except InputError as error:
        pytest.skip(str(error))
    assert heard == ["Downloading microsoft/resnet-18 (47 MB). This happens once."]
    assert folder.is_relative_to(tmp_path)

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    backbone = load_backbone("microsoft/resnet-18")
    temple, flower = load_sample_images().images
    likeness = np.corrcoef(embed(backbone, [temple, temple[:, ::-1], flower])[:, :512])
    assert likeness[0, 1] > 0.8 > 0.4 > likeness[0, 2]
