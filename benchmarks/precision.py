"""What bfloat16 changes in each default backbone: its embeddings, a linear probe and its speed.

The probe is cross-validated three times: in float32, in bfloat16, and as a saved model works, which
learns from bfloat16 and predicts in float32. Where the processor lacks bfloat16, PyTorch emulates
it. That is slow, and rounds in the same way.
"""

import time
import zipfile
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from benchmarks.harness import data_file, print_table, timed
from infolens.backbones import precision
from infolens.backbones.audio import embed_clips, load_audio_backbone
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from infolens.backbones.text import load_text_encoder
from infolens.kinds.audio.decoding import read_clip
from infolens.kinds.image.originals import FileOriginal


def drawn(archive, names, count):
    """Some of the `names`, and those files' bytes."""
    chosen = np.random.default_rng(0).choice(names, count, replace=False)
    return chosen, [archive.read(name) for name in chosen]


def cases():
    """Each backbone's name, its data's name, a call that embeds that, and the labels."""
    with zipfile.ZipFile(data_file("flowers.zip")) as flowers:
        names, files = drawn(flowers, [n for n in flowers.namelist() if n.endswith(".jpg")], 150)
    pictures = [FileOriginal(partial(bytes, file)).pixels() for file in files]
    for name in "microsoft/resnet-18", "facebook/dinov2-small":
        labels = [each.split("/")[-2] for each in names]
        yield name, "flowers", partial(embed, load_backbone(name), pictures), labels

    trec = pd.read_csv(data_file("text/trec.csv.gz"), nrows=600)
    encoder = load_text_encoder("sentence-transformers/all-MiniLM-L6-v2")
    yield encoder.name, "trec", partial(encoder.embed, trec["text"].tolist()), trec["label"]

    with zipfile.ZipFile(data_file("audio/fsdd.zip")) as fsdd:
        [table] = (name for name in fsdd.namelist() if name.endswith("labels.csv"))
        digits = pd.read_csv(fsdd.open(table), index_col=0)["label"]
        folder = table.removesuffix("labels.csv")
        names, files = drawn(fsdd, folder + digits.index, 300)
    whisper, clips = load_audio_backbone("openai/whisper-tiny"), map(read_clip, files)
    run = partial(embed_clips, whisper, [clip.samples for clip in clips])
    yield whisper.name, "fsdd", run, digits.add_prefix(folder)[names]


def accuracy(learnt_from, predicted_from, labels):
    probe = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(0, 5, 11)))
    return np.mean(
        [
            probe.fit(learnt_from[train], labels[train]).score(predicted_from[test], labels[test])
            for train, test in StratifiedKFold().split(learnt_from, labels)
        ]
    )


def measured(name, data, run, labels):
    with precision.in_float32():
        full_seconds, full = timed(run, clock=time.process_time)
    with patch.object(precision, "gains_from_bfloat16", return_value=True):
        half_seconds, half = timed(run, clock=time.process_time)
    cosines = (normalize(full) * normalize(half)).sum(axis=1)
    pairs = (full, full), (half, half), (half, full)
    return [
        name,
        f"{len(full)} of {data}",
        f"{cosines.min():.4f}",
        *(f"{accuracy(*pair, np.asarray(labels)):.1%}" for pair in pairs),
        f"{full_seconds / half_seconds:.2f}",
    ]


if __name__ == "__main__":
    print(f"This processor has bfloat16: {precision.gains_from_bfloat16(torch.device('cpu'))}")
    print_table(
        ["backbone", "examples", "least cosine", "float32", "bfloat16", "mixed", "speed-up"],
        (measured(*case) for case in cases()),
    )
