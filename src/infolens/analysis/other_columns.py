"""What the other columns of a label file tell, which a model of the files alone never sees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from infolens.analysis.modelling import Modelling
from infolens.analysis.split.search import ChosenSplit
from infolens.columns.typed import read_columns
from infolens.data.dataset import Dataset
from infolens.evaluation.engine import HeldOut, cross_validate
from infolens.evaluation.significance import clearly_better
from infolens.models.base import Training
from infolens.models.tabular import Blend

_LEAST_EFFECT = 0.02


@dataclass(frozen=True, eq=False)
class OtherColumns:
    """The predictions of quick models from the columns with these `names` alone.

    `table` is their file's path within the set, if they all come from one table there.
    """

    names: tuple[str, ...]
    held_out: HeldOut
    table: str

    @property
    def tell(self) -> bool:
        return clearly_better(self.held_out, least=_LEAST_EFFECT)


def other_columns(data: Dataset, modelling: Modelling, split: ChosenSplit) -> OtherColumns | None:
    """Evaluate them on the sample and the folds of the headline. An entity's ID is none of them."""
    if data.others is None:
        return None
    sample, others = (
        modelling.sample,
        data.others.drop(columns=[*split.identifiers], errors="ignore"),
    )
    plain = [name for name in others if others[name].map(pd.api.types.is_scalar).all()]
    if not plain:
        return None
    rows = pd.Series(np.arange(len(data)), data.examples)
    rows = rows[~rows.index.duplicated()][sample.names].to_numpy()
    columns = read_columns(others[plain].iloc[rows].replace([np.inf, -np.inf], np.nan))
    if not columns.modelled.any():
        return None
    forward = split.kind == "forward"
    blend = Blend(quick=True, groups=sample.groups)
    training = Training(modelling.run.random_state)
    held_out = cross_validate(
        lambda fold: blend.predict(columns, sample.target, fold, training),
        modelling.folds,
        sample.target,
        sample.groups,
        forward=forward,
    )
    names = tuple(map(columns.name, np.flatnonzero(columns.modelled).tolist()))
    return OtherColumns(names, held_out, data.label_file)
