"""The scikit-learn transformer that constructs features by maximising mutual information."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from infolens.columns.encoder import fit_encoder
from infolens.columns.matrix import check_labels
from infolens.columns.repeats import repeated_rows
from infolens.columns.typed import read_columns
from infolens.core.arrays import Floats
from infolens.core.errors import InputError, check_choice
from infolens.core.frames import as_pandas
from infolens.core.notes import Note, warn_of
from infolens.core.options import option
from infolens.information.measures.targets import read_target
from infolens.information.projection.bottleneck import check_beta, outcome
from infolens.information.projection.mapping import Options, fit_mapping
from infolens.information.projection.quadratic import DENSITIES
from infolens.information.projection.target_window import WindowedTarget, target_notes

MAPPINGS = ("linear", "rbf")

_ROWS_AT_ONCE = 20_000


class MMIProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Construct a few features that keep as much information about the target as they can.

    The features climb quadratic mutual information from several starts, under a window that
    narrows. Time and memory are linear in the rows. A DataFrame may hold categories, dates
    and missing values.

    Parameters
    ----------
    n_components : int, default=2
        How many features. Unlike in LDA, there may be more than there are classes.
    mapping : {"linear", "rbf"}, default="linear"
        Orthonormal directions in the whitened columns, or in those and radial basis functions.
    density : {"parzen", "mixture"}, default="parzen"
        What quadratic MI is computed from: a window on every row, or a few Gaussians a class.
    refine : bool, default=True
        Finish by climbing the Shannon MI of Parzen windows. Quadratic MI alone rewards piling up
        the easy classes more than parting the hard ones.
    beta : float, optional
        Minimise I(X;Φ) − β I(Φ;Y), where Φ is the features plus unit Gaussian noise. The features
        then shrink to the size that is worth its bits; at β ≤ 1 none is.
    n_init : int, default=4
        How many starts to try: class means, class spreads, principal axes, then random ones.
    task : {"classification", "regression"}, optional
        By default the values of y decide.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    components_ : ndarray of shape (n_components, encoded columns)
        A linear mapping of numbers gives ``(np.clip(X, *limits_) - mean_) @ components_.T``; "rbf"
        adds radial terms to that. Without `beta` the features are white on the training rows.
    mean_ : ndarray of shape (encoded columns,)
    limits_ : ndarray of shape (2, numeric columns)
        Infinite, except in columns whose training rows hold extreme outliers.
    encoded_names_ : list of str
        The numeric columns, and then the indicators of missing values and categories.
    history_ : DataFrame
        The best `start` at each `step` that ends a round: the `objective` and `bandwidth` of the
        round, and `quadratic_mi` and Shannon `information` (bits) on up to 1,000 training rows.
    compression_, relevance_ : float or None
        With `beta`: an upper bound on I(X;Φ) and an estimate from below of I(Φ;Y), in bits.
    information_plane_ : DataFrame or None
        With `beta`: `compression` and `relevance` at each `beta` from 1 to 256.
    notes_ : tuple of Note
        What was encoded, clipped, sampled or set aside.

    References
    ----------
    Torkkola, "Feature extraction by non-parametric mutual information maximization", 2003.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        mapping: str = "linear",
        density: str = "parzen",
        refine: bool = True,
        beta: float | None = None,
        n_init: int = 4,
        task: str | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.mapping = mapping
        self.density = density
        self.refine = refine
        self.beta = beta
        self.n_init = n_init
        self.task = task
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the features of `X`, of shape (rows, columns), for classes or numbers `y`."""
        options = self._options()
        X = self._checked(X, reset=True)
        target = read_target(y, len(X), self.task, several=True)
        columns = read_columns(X)
        notes = target_notes(target)
        if repeats := repeated_rows(columns, target):
            columns, target = columns.take_rows(repeats.kept), target.take(repeats.kept)
            notes += (repeats.note,)
        encoder = fit_encoder(columns)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        mapping = fit_mapping(
            encoder.standardised(columns),
            encoder.owners,
            WindowedTarget.of(target.values),
            options,
            rng,
        )

        self._encoder, self._mapping, self._n_features_out = encoder, mapping, options.dims
        self.components_ = mapping.weights[: len(encoder.weight)].T * encoder.weight
        self.mean_, self.limits_ = encoder.mean, encoder.limits
        self.encoded_names_ = encoder.names(columns.names)
        self.history_ = mapping.history
        self.notes_ = notes + encoder.notes + mapping.notes
        self.compression_, self.relevance_, self.information_plane_ = outcome(
            mapping.channels, self.beta
        )
        if not mapping.weights.any():
            advice = "no feature is worth its bits, so all are zero; raise it to get features"
            warn_of([Note("nothing-kept", option("beta", self.beta), advice)])
        return self

    def transform(self, X: Any) -> Floats:
        """The features of `X`, of shape (rows, n_components)."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        table = X.iloc if isinstance(X, pd.DataFrame) else X
        blocks = [slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(X) or 1, _ROWS_AT_ONCE)]
        return np.vstack(
            [self._mapping(self._encoder.standardised(table[rows])) for rows in blocks]
        )

    def _options(self) -> Options:
        for name, count in (("n_components", self.n_components), ("n_init", self.n_init)):
            if not isinstance(count, Integral) or count < 1:
                raise InputError(f"{name} must be a whole number, at least 1, not {count!r}.")
        check_choice("mapping", self.mapping, MAPPINGS)
        check_choice("density", self.density, DENSITIES)
        check_beta(self.beta)
        return Options(
            dims=int(self.n_components),
            radial=self.mapping == "rbf",
            density=self.density,
            refine=bool(self.refine),
            beta=self.beta,
            tries=int(self.n_init),
        )

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """A DataFrame as it is, or else an array of numbers."""
        check_labels(X := as_pandas(X))
        return validate_data(
            self,
            X,
            reset=reset,
            skip_check_array=isinstance(X, pd.DataFrame),
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class BriefProjection(MMIProjection):
    """The same with fewer final steps. On a few hundred rows, held-out ones lose nothing by it."""

    def _options(self) -> Options:
        return replace(super()._options(), brief=True)


def encoded(model: MMIProjection, X: pd.DataFrame) -> Floats:
    """The standardised matrix that a fitted `model` makes of `X`, by its `encoded_names_`."""
    return model._encoder.standardised(X)
