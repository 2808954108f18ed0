"""Information in bits, straight from the definitions, and random tables to try it on."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import entropy


def binary_entropy(p):
    p = np.clip(p, 0, 1)
    return entropy([p, 1 - p], base=2)


def information(joint):
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    return sum(p * np.log2(p / rows[i] / columns[j]) for (i, j), p in np.ndenumerate(joint) if p)


def counts(rows=None):
    """Small tables of counts, rich in zeros and ties, with something in every row."""
    sides = st.integers(1, 5)
    shapes = st.tuples(sides if rows is None else st.just(rows), sides)
    tables = arrays(np.int64, shapes, elements=st.integers(0, 9), fill=st.nothing())
    return tables.filter(lambda table: table.any(axis=1).all())
