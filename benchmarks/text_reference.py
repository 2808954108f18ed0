"""The reference for text: all the weights of the default encoder, fine-tuned in plain PyTorch."""

import numpy as np
import pandas as pd
import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from infolens.analysis.text.encoders import FOR_ENGLISH, MULTILINGUAL
from infolens.backbones.hub import backbone_folder
from infolens.core.progress import silent
from infolens.kinds.text.language import is_english

RATE, HEAD_RATE, BATCH, MOST_TOKENS = 1e-4, 1e-2, 16, 128


def accuracy_by_epoch(table: pd.DataFrame, held_out: np.ndarray, epochs: int) -> list[float]:
    """The accuracy on the `held_out` rows after each epoch on the others."""
    torch.manual_seed(0)
    rng, texts = np.random.default_rng(0), table["text"].astype(str).tolist()
    name = FOR_ENGLISH if is_english(texts) else MULTILINGUAL
    folder, _ = backbone_folder(name, silent, reads_text=True)
    encoder, tokeniser = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    found = tokeniser(
        texts, truncation=True, max_length=MOST_TOKENS, padding=True, return_tensors="pt"
    )
    # Words that never occur get no gradient, and Adam would spend most of its time on them.
    words, tokens = found["input_ids"].unique(return_inverse=True)
    vectors = encoder.get_input_embeddings().weight[words].detach()
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(vectors, freeze=False))
    labels = torch.from_numpy(pd.factorize(table["label"])[0])
    head = torch.nn.Linear(encoder.config.hidden_size, int(labels.max()) + 1)
    lengths = found["attention_mask"].sum(dim=1).numpy()

    def batches(rows):
        """Texts of about the same length, since padding would double the work."""
        rows = rows[np.argsort(lengths[rows] * rng.uniform(0.85, 1.15, len(rows)))]
        parts = np.array_split(rows, len(rows) // BATCH)
        return [parts[at] for at in rng.permutation(len(parts))]

    def logits(rows):
        mask = found["attention_mask"][rows, : lengths[rows].max()]
        states = encoder(input_ids=tokens[rows, : mask.shape[1]], attention_mask=mask)[0]
        return head((states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True))

    training, accuracies = np.setdiff1d(np.arange(len(texts)), held_out), []
    groups = [{"params": encoder.parameters()}, {"params": head.parameters(), "lr": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, RATE, fused=True)
    steps = epochs * (len(training) // BATCH)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    for _ in range(epochs):
        encoder.train()
        for rows in batches(training):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(logits(rows), labels[rows]).backward()
            torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1.0)
            optimiser.step()
            schedule.step()
        encoder.eval()
        with torch.no_grad():
            right = [logits(rows).argmax(dim=1) == labels[rows] for rows in batches(held_out)]
        accuracies.append(torch.cat(right).double().mean().item())
    return accuracies
