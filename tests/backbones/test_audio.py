import numpy as np
import pytest
import torch
import transformers

from infolens.backbones.audio import embed_clips, load_audio_backbone
from infolens.backbones.cache import EmbeddingCache
from infolens.core.errors import InputError
from tests.backbones.tiny import save_wav2vec2, save_whisper


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return load_audio_backbone(str(save_whisper(tmp_path_factory.mktemp("whisper"))))


def noises(*lengths):
    rng = np.random.default_rng(0)
    return [rng.normal(0, 0.1, length).astype(np.float32) for length in lengths]


def test_at_thirty_seconds_the_layers_are_those_of_whispers_own_forward(whisper):
    [clip] = noises(30 * 16_000)
    inputs = whisper.extractor(clip, sampling_rate=16_000, return_tensors="pt")
    layers = torch.cat(whisper.model(**inputs, output_hidden_states=True).hidden_states)
    expected = torch.cat([layers.mean(dim=1), layers.std(dim=1, correction=0)]).flatten()
    np.testing.assert_allclose(embed_clips(whisper, [clip])[0], expected, atol=1e-4)


def test_wav2vec2_is_fed_what_its_own_extractor_gives(tmp_path):
    backbone, fed = load_audio_backbone(str(save_wav2vec2(tmp_path))), []
    backbone.model.register_forward_pre_hook(
        lambda _, __, given: fed.append(given["input_values"]), with_kwargs=True
    )
    [clip] = noises(4000)
    embed_clips(backbone, [clip])
    own = transformers.Wav2Vec2FeatureExtractor()(clip, sampling_rate=16_000)
    np.testing.assert_allclose(fed[0], own["input_values"], atol=1e-5)


def test_no_clip_affects_another_in_its_batch(whisper, tmp_path):
    clips = noises(7000, 8000, 3, 7850, 20_000)
    for backbone in whisper, load_audio_backbone(str(save_wav2vec2(tmp_path))):
        alone = np.vstack([embed_clips(backbone, [clip]) for clip in clips])
        np.testing.assert_allclose(embed_clips(backbone, clips), alone, atol=1e-4)


def test_a_cached_clip_is_not_embedded_again(whisper, tmp_path, monkeypatch):
    clips, cache = noises(4000, 5000), EmbeddingCache(tmp_path)
    first = embed_clips(whisper, clips, cache)
    monkeypatch.delattr("infolens.backbones.audio.AudioBackbone.infer")
    np.testing.assert_array_equal(embed_clips(whisper, clips[::-1], cache), first[::-1])


def test_a_vision_model_is_refused(tiny_backbone):
    with pytest.raises(InputError, match="does not take sound"):
        load_audio_backbone(tiny_backbone)
