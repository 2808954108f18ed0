"""How well a score's order of the candidates agrees with their losses after full training."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import kendalltau


def clear_pairs(losses):
    """(better, worse) pairs that differ by over twice the seed noise and 2% of the best loss.

    `losses` maps each candidate to its test losses, one for each seed.
    """
    means = mean_losses(losses).sort_values()
    seed_noise = np.sqrt(np.mean([np.var(seeds, ddof=1) for seeds in losses.values()]))
    gap = max(2 * seed_noise, 0.02 * means.min())
    return [(a, b) for a, b in combinations(means.index, 2) if means[b] - means[a] > gap]


def mean_losses(losses):
    return pd.Series({name: np.mean(seeds) for name, seeds in losses.items()})


def regret(losses, chosen):
    """How much higher the chosen candidate's mean loss is than the best one's."""
    means = mean_losses(losses)
    return means[chosen] / means.min() - 1


def agreement(losses, order):
    """The figures for one task and family, given a score's `order`, best first."""
    pairs, means = clear_pairs(losses), mean_losses(losses)
    return {
        "pairs": len(pairs),
        "right": sum(order.index(better) < order.index(worse) for better, worse in pairs),
        "tau": kendalltau(range(len(order)), means[order]).statistic,
        "regret": regret(losses, order[0]),
    }
