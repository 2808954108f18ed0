"""Pairs of variables whose mutual information is known, in closed form or by quadrature."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.integrate import quad
from scipy.special import entr

BIT = np.log(2)


@dataclass(frozen=True)
class Distribution:
    """`draw(rng, rows)` gives x and y. A peer is told which of them are discrete."""

    name: str
    bits: float
    draw: Callable
    rows: int = 2000
    clean: bool = False
    x_is_discrete: bool = False
    y_is_discrete: bool = False


def gaussian(name, correlation, bend_x=None, bend_y=None, **options):
    """A Gaussian pair, each side bent by a one-to-one map, which keeps the information."""

    def draw(rng, rows):
        x, noise = rng.normal(size=(2, rows))
        y = correlation * x + np.sqrt(1 - correlation**2) * noise
        return bend_x(x) if bend_x else x, bend_y(y) if bend_y else y

    return Distribution(name, -np.log2(1 - correlation**2) / 2, draw, **options)


def cauchy(values):
    return stats.cauchy.ppf(stats.norm.cdf(values))


def outliers(values):
    """The highest 0.5% move up by a million."""
    return values + 1e6 * (values > stats.norm.ppf(0.995))


def student(freedom):
    """Both sides share one random scale."""
    joint = stats.multivariate_t(shape=[[1, 0.6], [0.6, 1]], df=freedom)
    nats = 2 * stats.t(freedom).entropy() - joint.entropy()
    name = f"Student t, {freedom} d.f."
    return Distribution(name, nats / BIT, lambda rng, rows: joint.rvs(rows, random_state=rng).T)


def uniform_noise(width):
    def draw(rng, rows):
        x = rng.random(rows)
        return x, x + width * rng.random(rows)

    return Distribution("uniform plus uniform", (width / 2 - np.log(width)) / BIT, draw, clean=True)


def rounded(name, step, correlation):
    """A Gaussian pair with both sides rounded: a table of cell probabilities."""
    edges = (np.arange(-round(6 / step), round(6 / step) + 2) - 0.5) * step
    x = edges[:-1, None] + step * (np.arange(50) + 0.5) / 50
    given_x = np.diff(
        stats.norm.cdf(edges, correlation * x[..., None], np.sqrt(1 - correlation**2))
    )
    table = (given_x * stats.norm.pdf(x)[..., None]).sum(axis=1)
    pair = gaussian(name, correlation).draw
    return Distribution(
        name, table_bits(table), lambda rng, rows: np.round(np.divide(pair(rng, rows), step))
    )


def table_bits(table):
    table = table / table.sum()
    return (entr(table.sum(0)).sum() + entr(table.sum(1)).sum() - entr(table).sum()) / BIT


def zero_inflated(name, correlation, shared):
    """70% zeros: in the same rows of both sides, or in independent rows."""
    pair = gaussian(name, correlation, np.exp, np.exp)

    def draw(rng, rows):
        return np.array(pair.draw(rng, rows)) * (rng.random((1 if shared else 2, rows)) < 0.3)

    bits = stats.entropy([0.3, 0.7], base=2) + 0.3 * pair.bits if shared else 0.09 * pair.bits
    return Distribution(name, bits, draw)


def shifted_classes(name, means, shares=None, bend=None, rows=2000, clean=False):
    """Unit Gaussian noise around each class's mean. Classes have their exact shares of the rows."""
    means = np.array(means, float)
    shares = np.full(len(means), 1 / len(means)) if shares is None else np.array(shares)
    limits = means.min() - 10, means.max() + 10
    mixture = quad(lambda x: entr(shares @ stats.norm.pdf(x - means)), *limits, limit=200)[0]

    def draw(rng, rows):
        y = np.repeat(np.arange(len(means)), np.rint(shares * rows).astype(int))
        x = means[y] + rng.normal(size=rows)
        return bend(x) if bend else x, y

    bits = (mixture - stats.norm.entropy()) / BIT
    return Distribution(name, bits, draw, rows, clean, y_is_discrete=True)


def swapped(name, other):
    def draw(rng, rows):
        return other.draw(rng, rows)[::-1]

    return Distribution(name, other.bits, draw, other.rows, x_is_discrete=True)


def counted(name, table, rows=2000, **options):
    table = np.array(table, float)

    def draw(rng, rows):
        cells = rng.choice(table.size, rows, p=table.ravel() / table.sum())
        return np.unravel_index(cells, table.shape)

    options = {"x_is_discrete": True, "y_is_discrete": True} | options
    return Distribution(name, table_bits(table), draw, rows, **options)


def heavy(values):
    return np.sinh(2 * values)


DISTRIBUTIONS = [
    *(gaussian(f"Gaussian, ρ = {rho}", rho, clean=True) for rho in (0, 0.3, 0.6, 0.8, 0.95, 0.99)),
    uniform_noise(0.2),
    shifted_classes("2 shifted classes", [-1, 1], clean=True),
    shifted_classes("10 shifted classes", range(10), clean=True),
    counted("binary symmetric channel", [[9, 1], [1, 9]], clean=True),
    gaussian("log-normal margins", 0.8, np.exp, np.exp),
    gaussian("Cauchy x", 0.8, cauchy),
    gaussian("Cauchy margins", 0.8, cauchy, cauchy),
    student(1),
    student(3),
    gaussian("0.5% outliers in x", 0.8, outliers),
    gaussian("x offset by 1e10", 0.8, lambda x: x + 1e10),
    rounded("both rounded to 0.1", 0.1, 0.8),
    rounded("both rounded to 0.5", 0.5, 0.8),
    rounded("independent, rounded to 0.1", 0.1, 0),
    zero_inflated("70% zeros, independent", 0, shared=False),
    zero_inflated("70% zeros, different rows", 0.9, shared=False),
    zero_inflated("70% zeros, same rows", 0.6, shared=True),
    shifted_classes("2 classes, heavy-tailed x", [-1, 1], bend=heavy),
    shifted_classes("1% class", [0, 3], [0.99, 0.01]),
    shifted_classes("200 classes of 5, independent", [0] * 200, rows=1000),
    shifted_classes("200 classes of 5, shifted", np.linspace(0, 10, 200), rows=1000),
    swapped("4 levels, heavy-tailed y", shifted_classes("", range(4), bend=heavy)),
    counted("coin, 200 independent classes", np.ones((2, 200)), rows=1000),
    counted("50 × 50 levels, 30% agree", 0.7 / 50 + 0.3 * np.eye(50)),
    counted("5 levels as floats, 10 classes", 1 + 5 * np.eye(5).repeat(2, 1), x_is_discrete=False),
]
