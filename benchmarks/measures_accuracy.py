"""The error of `feature_information` beside scikit-learn's, and the size of the p-values."""

import warnings

import numpy as np
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

import infolens as il
from benchmarks.distributions import BIT, DISTRIBUTIONS
from benchmarks.harness import print_table

SAMPLES = 20
NOISE_COLUMNS = 2000


def errors(distribution):
    """The mean absolute errors in bits of infolens, left to infer all types, and of the peer."""
    peer = mutual_info_classif if distribution.y_is_discrete else mutual_info_regression
    estimates = []
    for seed in range(SAMPLES):
        x, y = distribution.draw(np.random.default_rng(seed), distribution.rows)
        nats = peer(x[:, None], y, discrete_features=distribution.x_is_discrete, random_state=seed)
        estimates.append([il.feature_information(x, y)[0], nats[0] / BIT])
    return np.abs(np.array(estimates) - distribution.bits).mean(axis=0)


def report_errors():
    table = np.array([errors(distribution) for distribution in DISTRIBUTIONS])
    rows = [
        [d.name + " (clean)" * d.clean, f"{abs(d.bits):.3f}", f"{ours:.3f}", f"{theirs:.3f}"]
        for d, (ours, theirs) in zip(DISTRIBUTIONS, table, strict=True)
    ]
    ours, theirs = table.mean(axis=0)
    rows.append(["**mean**", "", f"**{ours:.3f}**", f"**{theirs:.3f}**"])
    print_table(["distribution", "true bits", "infolens error", "scikit-learn error"], rows)
    excess = max(a - b for d, (a, b) in zip(DISTRIBUTIONS, table, strict=True) if d.clean)
    print(
        f"\nRatio of mean errors: {ours / theirs:.2f}. Worst excess when clean: {excess:.3f} bit."
    )


def report_false_alarms(rows=500):
    rng = np.random.default_rng(0)
    shape = rows, NOISE_COLUMNS
    targets = {
        "2 classes": np.arange(rows) % 2,
        "2% class": np.arange(rows) < rows // 50,
        "100 classes of 5": np.arange(rows) // 5,
        "numeric": rng.lognormal(size=rows),
    }
    noises = {
        "Cauchy": rng.standard_cauchy(shape),
        "70% zeros": rng.exponential(size=shape) * (rng.random(shape) < 0.3),
        "fair coin": rng.integers(2, size=shape),
        "2% ones": rng.random(shape) < 0.02,
        "Poisson counts": rng.poisson(2, shape),
    }
    table = [
        [name, *(f"{(il.rank_features(X, y).p_value < 0.05).mean():.1%}" for y in targets.values())]
        for name, X in noises.items()
    ]
    print_table(["noise with p < 0.05", *targets], table)


if __name__ == "__main__":
    warnings.simplefilter("ignore", il.InfolensWarning)  # They say which types were inferred.
    report_errors()
    report_false_alarms()
