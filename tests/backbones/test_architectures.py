"""Each architecture gets what its own processor gives, and the right outputs are taken from it."""

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

from infolens import InputError
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from tests.backbones.tiny import MEAN, STD, TRANSFORMER, save, save_resnet

SQUARE = {"height": 32, "width": 32}
PLAIN = {"image_mean": MEAN, "image_std": STD, "size": SQUARE}
CROPPED = PLAIN | {"size": {"shortest_edge": 32}, "crop_size": SQUARE}
VISION = TRANSFORMER | {"image_size": 32, "patch_size": 8}
BOTH = {"vision_config": VISION, "text_config": TRANSFORMER | {"vocab_size": 8}}
STAGES = {"hidden_sizes": [8] * 4, "depths": [1] * 4}
PICTURE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), dtype=np.uint8)


def efficientnet():
    config = hf.EfficientNetConfig(width_coefficient=0.1, depth_coefficient=0.1, hidden_dim=128)
    return hf.EfficientNetModel(config)


ARCHITECTURES = {
    "resnet": lambda: (
        hf.ResNetForImageClassification(hf.ResNetConfig(embedding_size=8, **STAGES)),
        hf.ConvNextImageProcessorPil(**CROPPED, crop_pct=1.0),
    ),
    "convnext": lambda: (
        hf.ConvNextModel(hf.ConvNextConfig(**STAGES)),
        hf.ConvNextImageProcessorPil(**CROPPED, crop_pct=1.0),
    ),
    "vit": lambda: (hf.ViTModel(hf.ViTConfig(**VISION)), hf.ViTImageProcessorPil(**PLAIN)),
    "dinov2": lambda: (
        hf.Dinov2Model(hf.Dinov2Config(**VISION)),
        hf.BitImageProcessorPil(**CROPPED),
    ),
    "clip": lambda: (hf.CLIPModel(hf.CLIPConfig(**BOTH)), hf.CLIPImageProcessorPil(**CROPPED)),
    "clip classifier": lambda: (
        hf.CLIPForImageClassification(hf.CLIPConfig(**BOTH)),
        hf.CLIPImageProcessorPil(**CROPPED),
    ),
    "siglip classifier": lambda: (
        hf.SiglipForImageClassification(hf.SiglipConfig(**BOTH)),
        hf.SiglipImageProcessorPil(size=SQUARE),
    ),
    "efficientnet": lambda: (efficientnet(), hf.EfficientNetImageProcessorPil(**PLAIN)),
    "efficientnet with an offset": lambda: (
        efficientnet(),
        hf.EfficientNetImageProcessorPil(**PLAIN, rescale_offset=True, include_top=False),
    ),
    "mobilevit": lambda: (
        hf.MobileViTModel(hf.MobileViTConfig(hidden_sizes=[8] * 3, neck_hidden_sizes=[8] * 7)),
        hf.MobileViTImageProcessorPil(size={"shortest_edge": 32}, crop_size=SQUARE),
    ),
}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_model_is_fed_what_its_own_processor_gives(tmp_path, architecture):
    model, processor = ARCHITECTURES[architecture]()
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    backbone, fed = load_backbone(str(tmp_path)), []
    backbone.network.model.register_forward_pre_hook(
        lambda _, __, given: fed.append(given["pixel_values"]), with_kwargs=True
    )
    embed(backbone, [PICTURE])
    expected = processor(PICTURE, return_tensors="pt")["pixel_values"]
    np.testing.assert_allclose(fed[0], expected, atol=1e-4)

    own = getattr(model, "vision_model", model.base_model).eval()
    with torch.no_grad():
        outputs = [
            m(pixel_values=expected).last_hidden_state for m in (backbone.network.model, own)
        ]
    np.testing.assert_allclose(*outputs, atol=1e-4)


def test_a_model_of_timm_is_fed_what_its_own_transform_gives(tmp_path):
    timm = pytest.importorskip("timm")
    model = timm.create_model("test_vit", num_classes=2)
    timm.models._hub.save_for_hf(model, tmp_path, safe_serialization=True)
    backbone, fed = load_backbone(str(tmp_path)), []
    backbone.network.model.register_forward_pre_hook(
        lambda _, __, given: fed.append(given["pixel_values"]), with_kwargs=True
    )
    flat = np.full((160, 160, 3), (200, 120, 40), np.uint8)  # Its transform crops.
    embed(backbone, [flat])
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    np.testing.assert_allclose(
        fed[-1][0, :, 0, 0], transform(Image.fromarray(flat))[:, 0, 0], atol=1e-4
    )


def test_settings_that_a_whole_processor_saved_come_first(tmp_path):
    folder = save_resnet(tmp_path)
    nested = hf.CLIPImageProcessorPil(**CROPPED | {"image_mean": [0.5] * 3}).to_json_string()
    (folder / "processor_config.json").write_text(f'{{"image_processor": {nested}}}')
    assert list(hf.AutoImageProcessor.from_pretrained(folder).image_mean) == [0.5] * 3
    np.testing.assert_allclose(load_backbone(str(folder)).network.mean, 127.5, rtol=1e-5)


def test_a_model_of_grey_images_gets_one_channel(tmp_path):
    config = hf.ViTConfig(**VISION, num_channels=1)
    backbone = load_backbone(
        str(save(tmp_path, config, image_mean=[0.2], image_std=[0.5], size=32))
    )
    grey = PICTURE[..., :1]
    scaled = (torch.tensor(grey).movedim(-1, 0)[None] / 255 - 0.2) / 0.5
    expected = backbone.network.model(scaled).last_hidden_state[:, 0]
    np.testing.assert_allclose(embed(backbone, [grey])[:, :8], expected, atol=1e-4)


def quarters(grid):
    """The mean of each quarter of (side, side, features)."""
    return torch.cat([q.mean((0, 1)) for half in grid.chunk(2) for q in half.chunk(2, dim=1)])


def embedding_and_outputs(folder, config, side=32):
    settings = {
        "size": {"height": side, "width": side},
        "image_processor_type": "ViTImageProcessor",
    }
    backbone = load_backbone(str(save(folder, config, **settings)))
    picture = np.random.default_rng(0).integers(0, 256, (side, side, 3), dtype=np.uint8)
    scaled = torch.tensor((picture / 255 - MEAN) / STD).float().movedim(-1, 0)[None]
    return embed(backbone, [picture])[0], backbone.network.model(scaled, output_hidden_states=True)


@pytest.mark.parametrize(
    ("config", "patches"),
    [
        (lambda: hf.Dinov2Config(**VISION), slice(1, None)),
        (lambda: hf.Dinov2WithRegistersConfig(**VISION), slice(5, None)),
        (lambda: hf.YolosConfig(**VISION | {"image_size": [32, 32]}), slice(1, 17)),
    ],
)
def test_special_tokens_are_not_taken_for_patches(tmp_path, config, patches):
    found, outputs = embedding_and_outputs(tmp_path, config())
    inner = [quarters(outputs.hidden_states[n][0, patches].reshape(4, 4, 8)) for n in (2, 3)]
    expected = torch.cat([outputs.last_hidden_state[0, 0], *inner])
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_model_of_four_stages_gives_three_different_ones(tmp_path):
    config = hf.SegformerConfig(**STAGES, num_attention_heads=[1] * 4)
    found, outputs = embedding_and_outputs(tmp_path, config)
    inner = [quarters(outputs.hidden_states[n][0].movedim(0, -1)) for n in (1, 2)]
    np.testing.assert_allclose(found[8:], torch.cat(inner), atol=1e-4)


def test_hieras_tokens_are_put_back_in_their_places(tmp_path):
    config = hf.HieraConfig(embed_dim=4, depths=[1] * 4, num_heads=[1] * 4)
    found, outputs = embedding_and_outputs(tmp_path, config, side=224)
    inner = [quarters(outputs.reshaped_hidden_states[n][0]) for n in (2, 3)]
    np.testing.assert_allclose(found[32:], torch.cat(inner), atol=1e-4)


def test_a_model_that_takes_lists_of_patches_is_refused_for_that(tmp_path):
    config = hf.Siglip2Config(**BOTH)
    with pytest.raises(InputError, match="lists of patches"):
        load_backbone(str(save(tmp_path, config)))
