"""Ranking pretrained embeddings, beside LogME and nearest neighbours, against tuned heads."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
from scipy.stats import kendalltau
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from transformers import AutoModel

import infolens as il
from benchmarks.harness import data_file, print_table, timed
from infolens.kinds.image.loading import load_images
from infolens.networks.architectures import Dense
from infolens.networks.examples import Examples
from infolens.networks.modules import build_network
from infolens.networks.schedules import Schedule
from infolens.networks.training import mean_loss, train

IMAGES = 800
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# Each model with the channel means and deviations that it was trained on.
MODELS = {
    "microsoft/resnet-50": IMAGENET,
    "facebook/dinov2-small": IMAGENET,
    "google/vit-base-patch16-224": ((0.5,) * 3, (0.5,) * 3),
}
HEADS = [Dense((), ()), Dense((256,), ("relu",))]
RATES = (3e-4, 1e-3, 3e-3, 1e-2)


def embed(name, images):
    """The model's summary of each image at 224×224, kept on disk so that the benchmark resumes."""
    cache = Path(tempfile.gettempdir(), f"infolens-{name.replace('/', '-')}-{len(images)}.npy")
    if not cache.exists():
        model = AutoModel.from_pretrained(name).eval()
        mean, deviation = (torch.tensor(values).view(3, 1, 1) for values in MODELS[name])
        summaries = []
        with torch.inference_mode():
            for batch in (torch.tensor(images).permute(0, 3, 1, 2) / 255).split(8):
                large = torch.nn.functional.interpolate(batch, 224, mode="bicubic")
                states = model(pixel_values=(large - mean) / deviation).last_hidden_state
                summaries.append(states.mean((2, 3)) if states.ndim == 4 else states[:, 0].clone())
        np.save(cache, torch.cat(summaries).numpy())
    return np.load(cache)


def tuned_head_loss(features, data):
    """The mean test loss over three seeds of the head and rate with the best validation loss."""
    split = data.split
    centred = features - features[split.train].mean(axis=0)
    values = centred / centred[split.train].std()
    examples = Examples(values, data.target, split.train, torch.device("cpu"))

    def fit(head, rate, seed=0):
        build = partial(build_network, head, examples.input_shape, examples.outputs)
        return train(build, examples, split.train, Schedule(rate, 100), seed, split.validation)

    best = min(product(HEADS, RATES), key=lambda choice: min(fit(*choice).validation_losses))
    return np.mean([mean_loss(fit(*best, s).network, examples, split.test) for s in range(3)])


def log_me(features, labels):
    """The log evidence a row of a Bayesian linear model of each class (You et al. 2021)."""
    basis, singular, _ = np.linalg.svd(features.astype(float), full_matrices=False)
    n, spectrum, evidence = len(features), singular**2, []
    for y in np.eye(labels.max() + 1)[labels].T:
        along = (basis.T @ y) ** 2
        # The evidence at each ratio of prior to noise variance, with the noise at its optimum.
        variances = 1 + np.outer(np.logspace(-4, 4, 200) / spectrum.mean(), spectrum)
        residual = (along / variances).sum(axis=1) + y @ y - along.sum()
        logs = n * np.log(2 * np.pi * np.e * residual / n) + np.log(variances).sum(axis=1)
        evidence.append(-logs.min() / 2 / n)
    return np.mean(evidence)


def neighbour_accuracy(features, labels):
    return cross_val_score(KNeighborsClassifier(10, metric="cosine"), features, labels).mean()


def usable_information(family, features, labels):
    table = il.compare_representations(None, labels, features, [family]).table
    return table.set_index("name")["information"][list(features)].tolist()


def each(score, features, labels):
    return [score(values, labels) for values in features.values()]


if __name__ == "__main__":
    data = load_images(data_file("cifar10.zip"), max_samples=IMAGES)
    features = {name: embed(name, data.images) for name in MODELS}
    features["pixels"] = data.images.reshape(len(data.images), -1) / np.float32(255)
    seconds, losses = timed(lambda: [tuned_head_loss(f, data) for f in features.values()])
    rows = [("tuned heads, test loss in nats", *(f"{x:.3f}" for x in losses), "", f"{seconds:.1f}")]
    # The scores never see the rows on which the heads are tested.
    seen = np.union1d(data.split.train, data.split.validation)
    given = {name: values[seen] for name, values in features.items()}, data.target.values[seen]
    for name, score in {
        "infolens, linear, bits": partial(usable_information, "linear"),
        "infolens, dense, bits": partial(usable_information, "dense"),
        "LogME": partial(each, log_me),
        "10 nearest neighbours, accuracy": partial(each, neighbour_accuracy),
    }.items():
        seconds, scores = timed(partial(score, *given))
        tau = kendalltau(scores, np.negative(losses)).statistic
        rows.append((name, *(f"{x:.3f}" for x in scores), f"{tau:.2f}", f"{seconds:.1f}"))
    print_table(("score", *features, "Kendall's tau", "seconds"), rows)
