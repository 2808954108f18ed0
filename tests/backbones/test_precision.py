from functools import partial

import numpy as np
import pytest
import torch

from infolens.backbones import precision
from infolens.backbones.audio import embed_clips, load_audio_backbone
from infolens.backbones.backbone import load_backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.embedding import embed
from infolens.backbones.precision import gains_from_bfloat16, in_float32
from infolens.backbones.text import load_text_encoder
from tests.backbones.tiny import save_resnet, save_text_encoder, save_whisper


def images(folder):
    pictures = np.random.default_rng(0).integers(0, 256, (3, 16, 16, 3), dtype=np.uint8)
    return partial(embed, load_backbone(str(save_resnet(folder))), pictures)


def texts(folder):
    return partial(load_text_encoder(save_text_encoder(folder, "abc")).embed, ["a b c", "c b", ""])


def clips(folder):
    noise = np.random.default_rng(0).normal(0, 0.1, 4000).astype(np.float32)
    return partial(embed_clips, load_audio_backbone(str(save_whisper(folder))), [noise, noise[99:]])


@pytest.mark.parametrize("kind", [images, texts, clips])
def test_bfloat16_is_close_to_float32_and_never_stands_in_for_it(kind, tmp_path, monkeypatch):
    embedded, cache = kind(tmp_path / "model"), EmbeddingCache(tmp_path)
    full = embedded()
    monkeypatch.setattr(precision, "gains_from_bfloat16", lambda device: True)
    half = embedded(cache)
    assert 1e-6 < np.linalg.norm(half - full) / np.linalg.norm(full) < 0.02
    with in_float32():
        np.testing.assert_array_equal(embedded(cache), full)
    np.testing.assert_array_equal(embedded(cache), half)


@pytest.mark.parametrize(
    ("capabilities", "has_onednn", "gains"),
    [
        ({"avx512_f": True, "avx512_bf16": False}, True, False),
        ({"avx512_bf16": True}, True, True),
        ({"neon": True, "bf16": True}, True, True),
        ({"neon": True, "bf16": True}, False, False),
    ],
)
def test_a_processor_needs_instructions_and_kernels(capabilities, has_onednn, gains, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: has_onednn)
    assert gains_from_bfloat16(torch.device("cpu")) is gains
    assert not gains_from_bfloat16(torch.device("mps"))


@pytest.mark.parametrize(("generation", "gains"), [((7, 5), False), ((8, 0), True)])
def test_a_gpu_gains_from_ampere_on(generation, gains, monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: generation)
    assert gains_from_bfloat16(torch.device("cuda")) is gains
