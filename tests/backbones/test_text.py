import numpy as np
import pytest
import torch
import transformers

from infolens.backbones.cache import EmbeddingCache
from infolens.backbones.text import TextEncoder, load_text_encoder
from infolens.core.errors import InputError
from tests.backbones.tiny import save_text_encoder

WORDS = ["a", "b", "c"]
TEXTS = ["a b c a b c", "c", "", "b a"]
CONFIGS = [
    None,
    transformers.T5Config(vocab_size=8, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2),
    transformers.GPT2Config(vocab_size=8, n_embd=8, n_layer=1, n_head=2),
]


@pytest.mark.parametrize("config", CONFIGS, ids=["bert", "t5", "gpt2"])
def test_an_embedding_is_the_mean_of_the_texts_own_tokens(tmp_path, config):
    encoder = load_text_encoder(save_text_encoder(tmp_path, WORDS, config))
    tokens = transformers.AutoTokenizer.from_pretrained(tmp_path)(TEXTS)["input_ids"]
    each = [encoder.network.model(input_ids=torch.tensor([t]))[0] for t in tokens]
    expected = np.array([states[0].mean(dim=0).numpy() for states in each])
    assert encoder.embed(TEXTS) == pytest.approx(expected, abs=1e-5)


def test_no_text_passes_through_the_encoder_twice(tmp_path, monkeypatch):
    encoder = load_text_encoder(save_text_encoder(tmp_path / "bert", WORDS))
    first = encoder.embed(TEXTS, EmbeddingCache(tmp_path))
    monkeypatch.delattr(TextEncoder, "infer")
    assert (encoder.embed(TEXTS[::-1], EmbeddingCache(tmp_path)) == first[::-1]).all()


def test_a_model_without_its_tokeniser_is_refused(tmp_path):
    save_text_encoder(tmp_path, WORDS)
    for file in [*tmp_path.glob("token*"), *tmp_path.glob("vocab*")]:
        file.unlink()
    with pytest.raises(InputError, match="cannot be used"):
        load_text_encoder(str(tmp_path))
