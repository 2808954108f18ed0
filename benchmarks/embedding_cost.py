"""The cost of a default analysis, against twice that of embedding plus that of a table."""

import os
import tempfile
import time

import pandas as pd
from sklearn.decomposition import PCA

import infolens as il
from benchmarks.harness import peak_bytes, timed

COLUMNS = 20


def with_cost(embed, analyse):
    """The result of `analyse()`, and a line on its cost. Call it in a new process.

    `embed()` loads the backbone, fills an empty cache, and gives the embeddings and their labels.
    The table has those labels, and the embeddings' leading principal components as its columns.
    """
    with tempfile.TemporaryDirectory() as cache:
        os.environ["INFOLENS_CACHE"] = cache
        embedding, (vectors, labels) = timed(embed, clock=time.process_time)
        rest, result = timed(analyse, clock=time.process_time)
    peak, frame = peak_bytes(), pd.DataFrame(PCA(COLUMNS, random_state=0).fit_transform(vectors))
    frame = frame.add_prefix("x").assign(label=labels)
    table, _ = timed(lambda: il.analyze(frame, "label", progress=False), clock=time.process_time)
    return result, (
        f"{embedding + rest:.0f} s against {2 * embedding + table:.0f}, with {embedding:.0f} s of "
        f"embedding and {table:.0f} for a table; {peak / 1e9:.2f} GB"
    )
