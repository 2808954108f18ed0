"""The blend's member for embeddings and n-grams: kernel ridge regression on all of them at once."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from infolens.columns.parts import Parts
from infolens.core.arrays import Floats, Integers
from infolens.core.state import stored
from infolens.models.inputs import TrainingTable
from infolens.models.kernel_ridge import KernelRidge, gaussian
from infolens.targets.base import Fitted

MOST_KERNEL_ROWS = 4000

_COMMON = 0.05  # The share of rows beyond which an n-gram is quicker to multiply in a dense matrix.
_NGRAM_WEIGHT, _SQUARED_LENGTH_OF_TEXT = 0.5, 2.5
_CHUNK_ROWS = 1024


@stored("support-rows")
@dataclass(frozen=True, eq=False)
class Support:
    """The training rows that new ones are compared with: `dense` parts, and n-grams as in CSR."""

    dense: Floats
    data: Floats
    indices: Integers
    starts: Integers

    @classmethod
    def of(cls, dense: Floats, ngrams: Any) -> Self:
        return cls(dense, ngrams.data, ngrams.indices, ngrams.indptr)

    def similarities(self, dense: Floats, ngrams: Any) -> Floats:
        """The kernel of some rows and these, in the precision of those."""
        shape = len(self.dense), ngrams.shape[1]
        own = sparse.csr_matrix((self.data, self.indices, self.starts), shape, dense.dtype)
        own.check_format()  # It may come from a file.
        common = np.bincount(self.indices, minlength=shape[1]) > _COMMON * shape[0]
        ngrams = ngrams.astype(dense.dtype)
        ours = np.hstack([self.dense, own[:, common].toarray()])
        theirs = ours if dense is self.dense else np.hstack([dense, ngrams[:, common].toarray()])
        products = theirs @ ours.T
        if not common.all():
            products += safe_sparse_dot(ngrams[:, ~common], own[:, ~common].T, dense_output=True)
        return gaussian(products, _squares(dense, ngrams), _squares(self.dense, own))


@stored("kernel-committee")
@dataclass(frozen=True, eq=False)
class KernelCommittee:
    """The mean of `models` that each learnt from the rows of one of the `supports`."""

    supports: tuple[Support, ...]
    models: tuple[Fitted, ...]

    def predict(self, inputs: Parts) -> Floats:
        dense, ngrams = _vectors(inputs)
        chunks = np.array_split(np.arange(len(dense)), 1 + len(dense) // _CHUNK_ROWS)
        # The weights are large and cancel, so float32 would let a batch's size show in the result.
        return np.vstack([self._mean(dense[rows].astype(float), ngrams[rows]) for rows in chunks])

    def _mean(self, dense: Floats, ngrams: Any) -> Floats:
        pairs = zip(self.supports, self.models, strict=True)
        each = [model.predict(support.similarities(dense, ngrams)) for support, model in pairs]
        return np.asarray(np.mean(each, axis=0))


def kernel_member(table: TrainingTable, seed: int) -> KernelCommittee:
    """A kernel's cost grows as the cube of its rows, so many rows are dealt out to several models.

    Their mean loses little against one model of all the rows (Zhang, Duchi and Wainwright 2015).
    """
    known = table.known
    dense, ngrams = _vectors(table.parts)
    shuffled = np.random.default_rng(seed).permutation(len(known))
    by_label = shuffled[np.argsort(known.strata()[shuffled], kind="stable")]
    count, supports, models = -(-len(known) // MOST_KERNEL_ROWS), [], []
    for rows in (by_label[start::count] for start in range(count)):
        support, labels = Support.of(dense[rows], ngrams[rows]), known.take(rows)
        kernel = support.similarities(support.dense, ngrams[rows])
        supports.append(support)
        groups = None if table.groups is None else table.groups[rows]
        models.append(labels.fit(KernelRidge(kernel, groups, labels.weights, precomputed=True)))
    return KernelCommittee(tuple(supports), tuple(models))


def _vectors(parts: Parts) -> tuple[Floats, Any]:
    """Rows in which each embedding counts equally, and a text's n-grams half as much.

    Embeddings alone have about unit length. Text does better with a narrower kernel.
    """
    rows, total = parts.columns.rows, len(parts.embeddings) + _NGRAM_WEIGHT * len(parts.ngrams)
    square = (_SQUARED_LENGTH_OF_TEXT if parts.ngrams else 1) / total
    dense = np.hstack([np.zeros((rows, 0), np.float32), *parts.embeddings], dtype=np.float32)
    ngrams = sparse.hstack([sparse.csr_matrix((rows, 0)), *parts.ngrams], "csr", np.float32)
    return dense * np.float32(square**0.5), ngrams * np.float32((_NGRAM_WEIGHT * square) ** 0.5)


def _squares(dense: Floats, ngrams: Any) -> Floats:
    of_ngrams = ngrams.power(2) @ np.ones(ngrams.shape[1], dense.dtype)
    return np.asarray(np.einsum("ij,ij->i", dense, dense) + of_ngrams)
