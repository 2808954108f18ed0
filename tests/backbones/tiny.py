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
