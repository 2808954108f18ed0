"""GPHedgeSampler against scikit-optimize and random search: regret, and time for a suggestion.

Each optimiser gets the paper's schedule: 10 initial points, then batches of 6 by the minimum
constant liar. Regret is the best value found less the true minimum. Times are CPU seconds on one
thread, counted from the first batch on.
"""

import math
import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import optuna
import skopt
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_table
from infolens import GPHedgeSampler

SEEDS = range(10)
INITIAL, BATCH = 10, 6


@dataclass(frozen=True)
class Problem:
    name: str
    function: Callable
    space: dict
    minimum: float
    batches: int


def branin(x, y):
    valley = y - 5.1 * x**2 / (4 * math.pi**2) + 5 * x / math.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


def hartmann(**coordinates):
    depths = np.array([1.0, 1.2, 3.0, 3.2])
    sharpness = np.array(
        [
            [10, 3, 17, 3.5, 1.7, 8],
            [0.05, 10, 17, 0.1, 8, 14],
            [3, 3.5, 1.7, 10, 17, 8],
            [17, 8, 0.05, 10, 0.1, 14],
        ]
    )
    centres = 1e-4 * np.array(
        [
            [1312, 1696, 5569, 124, 8283, 5886],
            [2329, 4135, 8307, 3736, 1004, 9991],
            [2348, 1451, 3522, 2883, 3047, 6650],
            [4047, 8828, 8732, 5743, 1091, 381],
        ]
    )
    x = np.array([coordinates[f"x{axis}"] for axis in range(6)])
    return -float(depths @ np.exp(-(sharpness * (x - centres) ** 2).sum(axis=1)))


def mixed(rate, dropout, depth, width, activation):
    """Shaped like a network's loss: the best rate depends on the depth and the activation."""
    cost, best_rate = {"relu": (0.0, -2.5), "tanh": (0.3, -3.0), "sigmoid": (0.8, -1.5)}[activation]
    return (
        cost
        + 0.5 * (math.log10(rate) - best_rate + 0.2 * (depth - 4)) ** 2
        + 4 * (dropout - 0.2) ** 2
        + 0.1 * abs(depth - 4)
        + 0.1 * math.log2(width / 128) ** 2
    )


PROBLEMS = [
    Problem(
        "Branin",
        branin,
        {"x": FloatDistribution(-5, 10), "y": FloatDistribution(0, 15)},
        minimum=5 / (4 * math.pi),
        batches=3,
    ),
    Problem(
        "Hartmann-6",
        hartmann,
        {f"x{axis}": FloatDistribution(0, 1) for axis in range(6)},
        minimum=-3.32237,
        batches=5,
    ),
    Problem(
        "mixed",
        mixed,
        {
            "rate": FloatDistribution(1e-5, 1e-1, log=True),
            "dropout": FloatDistribution(0, 0.7),
            "depth": IntDistribution(1, 8),
            "width": IntDistribution(8, 1024, log=True),
            "activation": CategoricalDistribution(["relu", "tanh", "sigmoid"]),
        },
        minimum=0.0,
        batches=3,
    ),
]


def optuna_rounds(problem, sampler):
    """Yield the values of each round of trials."""
    study = optuna.create_study(sampler=sampler)
    for size in [INITIAL] + [BATCH] * problem.batches:
        trials = [study.ask(problem.space) for _ in range(size)]
        yield [study.tell(trial, problem.function(**trial.params)).value for trial in trials]


def skopt_dimension(distribution):
    if isinstance(distribution, CategoricalDistribution):
        return skopt.space.Categorical(distribution.choices)
    kind = skopt.space.Integer if isinstance(distribution, IntDistribution) else skopt.space.Real
    return kind(
        distribution.low, distribution.high, "log-uniform" if distribution.log else "uniform"
    )


def skopt_rounds(problem, seed):
    """The same for scikit-optimize, whose defaults are the paper's optimiser."""
    dimensions = [skopt_dimension(distribution) for distribution in problem.space.values()]
    optimiser = skopt.Optimizer(dimensions, n_initial_points=INITIAL, random_state=seed)
    points = optimiser.space.rvs(INITIAL, random_state=seed)
    for batch in range(problem.batches + 1):
        values = [problem.function(**dict(zip(problem.space, x, strict=True))) for x in points]
        yield values
        if batch < problem.batches:
            optimiser.tell(points, values)
            points = optimiser.ask(BATCH, strategy="cl_min")


OPTIMISERS = {
    "infolens": lambda problem, seed: optuna_rounds(problem, GPHedgeSampler(random_state=seed)),
    "scikit-optimize": skopt_rounds,
    "random": lambda problem, seed: optuna_rounds(problem, optuna.samplers.RandomSampler(seed)),
}


def run(optimiser, problem, seed):
    """The regret, and the seconds for each suggestion after the initial points."""
    rounds = OPTIMISERS[optimiser](problem, seed)
    initial = next(rounds)
    start = time.process_time()
    later = [value for values in rounds for value in values]
    return min(initial + later) - problem.minimum, (time.process_time() - start) / len(later)


def row(problem):
    regret, seconds = {}, {}
    for optimiser in OPTIMISERS:
        regrets, times = zip(*(run(optimiser, problem, seed) for seed in SEEDS), strict=True)
        low, median, high = np.quantile(regrets, [0.25, 0.5, 0.75])
        regret[optimiser] = f"{median:.3g} ({low:.2g} to {high:.2g})"
        seconds[optimiser] = statistics.mean(times)
    ours, theirs = seconds["infolens"], seconds["scikit-optimize"]
    timing = [f"{1000 * ours:.0f}", f"{1000 * theirs:.0f}", f"{ours / theirs:.2f}"]
    return [problem.name, INITIAL + BATCH * problem.batches, *regret.values(), *timing]


def main():
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    warnings.filterwarnings("ignore", module="skopt")
    regrets = [f"{optimiser}: median regret (quartiles)" for optimiser in OPTIMISERS]
    header = ["problem", "trials", *regrets, "infolens, ms", "scikit-optimize, ms", "time ratio"]
    with threadpool_limits(1):
        print_table(header, map(row, PROBLEMS))


if __name__ == "__main__":
    main()
