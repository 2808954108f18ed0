"""Tiny backbones with random weights, saved as real ones are."""

import json

import torch
import transformers

MEAN, STD = [0.2, 0.4, 0.6], [0.5, 0.25, 0.125]
TRANSFORMER = {
    "hidden_size": 8,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}


def save(folder, config, seed=0, **preprocessor):
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    settings = {"image_mean": MEAN, "image_std": STD, "size": 16} | preprocessor
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return folder


def save_resnet(folder, seed=0, **preprocessor):
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], layer_type="basic"
    )
    return save(folder, config, seed, **preprocessor)


def save_text_encoder(folder, words, config=None, seed=0):
    """By default a BERT of one layer, which reads 14 tokens of a text."""
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    shape = TRANSFORMER | {"num_hidden_layers": 1, "hidden_size": 40}
    config = config or transformers.BertConfig(
        vocab_size=len(tokens), max_position_embeddings=16, **shape
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    vocabulary = {token: at for at, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


def save_whisper(folder):
    """An encoder of two layers, beside the decoder that a real one has."""
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
    halves = {f"{half}_{name}": n for half in ("encoder", "decoder") for name, n in sizes.items()}
    tokens = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0)
    config = transformers.WhisperConfig(
        d_model=8, vocab_size=4, init_std=0.3, decoder_start_token_id=0, **halves, **tokens
    )
    config.begin_suppress_tokens = None
    transformers.WhisperModel(config).save_pretrained(folder)
    transformers.WhisperFeatureExtractor().save_pretrained(folder)
    return folder


def save_wav2vec2(folder):
    torch.manual_seed(0)
    convolutions = {"conv_dim": (4, 4), "conv_kernel": (20, 8), "conv_stride": (20, 8)}
    config = transformers.Wav2Vec2Config(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
        **convolutions,
    )
    transformers.Wav2Vec2Model(config).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder
