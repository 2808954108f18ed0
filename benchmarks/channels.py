"""Channel capacity against dit, and the bottleneck curve against embo, on one thread.

python -m benchmarks.channels
"""

from functools import partial

import numpy as np
from dit.algorithms import channel_capacity as dit_capacity
from embo import InformationBottleneck
from scipy.stats import entropy
from threadpoolctl import threadpool_limits

import infolens as il
from benchmarks.harness import print_table, timed

EMBO_BETAS = {"minbeta": 0.01, "maxbeta": 20, "numbeta": 30}


def duality_gap(channel, p):
    """In bits, by one formula for both libraries."""
    divergences = entropy(channel, p @ channel, base=2, axis=1)
    return divergences.max() - p @ divergences


def capacity_row(name, weights):
    channel = weights / weights.sum(axis=1, keepdims=True)
    peer_seconds, (_, peer_input) = timed(partial(dit_capacity, channel))
    gap = duality_gap(channel, peer_input)
    seconds, found = timed(partial(il.channel_capacity, channel, tolerance=gap), repeats=5)
    default_seconds, _ = timed(partial(il.channel_capacity, channel), repeats=3)
    return (
        name,
        f"{gap:.1e}",
        f"{duality_gap(channel, found.input_distribution):.1e}",
        f"{peer_seconds:.2f}",
        f"{seconds:.4f}",
        f"{peer_seconds / seconds:.0f}",
        f"{default_seconds:.3f}",
    )


def embo_curve(joint):
    np.random.seed(0)  # noqa: NPY002 (embo draws from NumPy's global generator)
    return InformationBottleneck(pxy=joint.copy(), **EMBO_BETAS).get_bottleneck()[:2]


def bottleneck_row(name, weights):
    joint = weights / weights.sum()
    peer_seconds, (peer_compression, peer_relevance) = timed(partial(embo_curve, joint))
    # embo exponentiates a divergence in bits, so its β acts as β / ln 2.
    betas = np.linspace(*EMBO_BETAS.values()) / np.log(2)
    seconds, curve = timed(partial(il.information_bottleneck, joint, betas), repeats=3)
    # Mixing two encoders achieves the chord between them; a fine grid keeps the chords short.
    fine = il.information_bottleneck(joint, np.geomspace(1, 1000, 1500))
    lead = np.interp(peer_compression, fine.compression, fine.relevance) - peer_relevance
    # At each β, against the best of all embo's points: the objective in bits of relevance.
    peer_objective = (peer_relevance - peer_compression / betas[:, None]).max(axis=1)
    objective_lead = (curve.relevance - curve.compression / betas - peer_objective)[betas > 1]
    return (
        name,
        f"{peer_seconds:.2f}",
        f"{seconds:.3f}",
        f"{peer_seconds / seconds:.0f}",
        f"{objective_lead.min():+z.5f} to {objective_lead.max():+z.5f}",
        f"{lead.min():+z.5f} to {lead.max():+z.5f}",
    )


def main():
    random = np.random.default_rng(0)
    levels = np.linspace(-3, 3, 256)
    channels = {
        "uniform entries": random.random((256, 256)),
        "peaked rows": random.dirichlet(np.full(256, 0.1), 256),
        "Gaussian noise": np.exp(-2 * (levels[:, None] - levels) ** 2),
    }
    header = ["256×256 channel", "dit's gap", "our gap", "dit (s)", "ours (s)", "times faster"]
    print_table([*header, "ours to 1e-7 (s)"], (capacity_row(*item) for item in channels.items()))

    x, y = levels[::8, None], levels[::8]
    joints = {
        "random, 8×4": random.gamma(0.5, size=(8, 4)),
        "random, 32×16": random.gamma(0.3, size=(32, 16)),
        "random, 64×32": random.gamma(0.3, size=(64, 32)),
        "Gaussian, 32×32": np.exp(-(x**2 + y**2 - 1.6 * x * y) / 0.72),
    }
    header = ["joint table", "embo (s)", "ours (s)", "times faster"]
    print_table(
        [*header, "lead at equal β (bits)", "lead at equal compression (bits)"],
        (bottleneck_row(*item) for item in joints.items()),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
