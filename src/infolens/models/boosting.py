"""Gradient-boosted trees, by LightGBM."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.openmp import import_lightgbm
from infolens.core.state import stored
from infolens.models.estimators import TreeEstimator

_FEWEST_ROUNDS = 12
_USUAL_REACH = 9
_MOST_LEAVES = 63
_MANY_INPUTS = 50


@stored("boosted-trees")
@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """LightGBM's model as `text`. A classifier has a `floor` for its probabilities."""

    text: str
    floor: float | None

    def predict(self, inputs: Floats) -> Floats:
        outputs = np.asarray(self.booster.predict(inputs, num_threads=1))
        if self.floor is None:
            return outputs
        by_class = np.column_stack([1 - outputs, outputs]) if outputs.ndim == 1 else outputs
        return np.asarray(np.log(by_class + self.floor))

    @cached_property
    def booster(self) -> Any:
        return import_lightgbm().Booster(model_str=self.text)


@dataclass(frozen=True, eq=False)
class Boosting(TreeEstimator):
    """Boosted trees, which take gaps and the `categorical` inputs' codes as they are.

    Each round grows a tree for every class, so the rounds follow from a budget of `trees`. The
    fewer rounds there are, the larger each one's step is, up to `largest_step`. With a `reach`,
    there are that many `trees` for each class, and their steps add up to it. Each split picks from
    the `share_tried` of the inputs, drawn at random. With `random_cuts` it tries one cut in each,
    which makes the sum of the trees smoother. `more_leaves` is a factor on the size of a tree.
    """

    trees: int
    categorical: Booleans | None = None
    bins: int = 255
    largest_step: float = 0.35
    share_tried: float = 1.0
    reach: float | None = None
    more_leaves: float = 1
    random_cuts: bool = False

    def classify(self, codes: Integers) -> BoostedTrees:
        classes = int(codes.max()) + 1
        if classes == 2:
            return self._fitted(codes, self.trees, {"objective": "binary"})
        rounds = self.trees if self.reach else max(2 * self.trees // (classes + 1), _FEWEST_ROUNDS)
        return self._fitted(codes, rounds, {"objective": "multiclass", "num_class": classes})

    def regress(self, values: Floats) -> BoostedTrees:
        return self._fitted(values, self.trees, {"objective": "regression"})

    def _fitted(self, y: Any, rounds: int, task: dict[str, Any]) -> BoostedTrees:
        lightgbm, regressing = import_lightgbm(), task["objective"] == "regression"
        rows = len(self.train)
        group_rows = min(20, rows // 20 + 1)
        # Small leaves pay where large trees do, and where the cuts are not fitted to the noise.
        small = self.more_leaves > 1 or self.random_cuts
        leaf_rows = min(group_rows, 5) if small else group_rows
        settings = task | {
            "learning_rate": min((self.reach or _USUAL_REACH) / rounds, self.largest_step),
            "feature_fraction_bynode": self.share_tried,
            "num_leaves": min(int(np.clip(rows // 400, 6, 31) * self.more_leaves), _MOST_LEAVES),
            "extra_trees": self.random_cuts,
            "min_data_in_leaf": leaf_rows,
            "min_data_per_group": group_rows,
            "min_data_in_bin": min(3, leaf_rows),
            "cat_smooth": min(10, group_rows),
            "lambda_l2": 1.0,
            "max_delta_step": 0 if regressing else 4,
            "max_bin": self.bins,
            "seed": self.seed % 2**31,
            # Folds run in threads of their own, and one thread makes a fit repeatable.
            "num_threads": 1,
            "force_row_wise": True,
            "enable_bundle": False,
            "feature_pre_filter": False,
            "verbosity": -1,
        }
        coded = [] if self.categorical is None else np.flatnonzero(self.categorical).tolist()
        data = lightgbm.Dataset(self.train, y, weight=self.weights, categorical_feature=coded)
        model = lightgbm.train(settings, data, rounds, keep_training_booster=True)
        self.split_gains[:] += model.feature_importance("gain")
        fitted = BoostedTrees(model.model_to_string(), None if regressing else self.floor)
        vars(fitted)["booster"] = model.free_dataset()  # This spares parsing the text again.
        return fitted


def bins_for(inputs: Floats) -> int:
    """Many inputs are cut more coarsely, which is quicker."""
    return 255 if inputs.shape[1] < _MANY_INPUTS else 31
