import numpy as np
import pandas as pd

from infolens.analysis.tables.labelled import label_table
from infolens.analysis.tables.ordering import selection_problem
from infolens.analysis.tables.relations import map_redundancy
from infolens.api.loading import load
from infolens.core.progress import silent


def test_only_a_column_that_follows_exactly_from_another_shares_everything_with_it():
    rng = np.random.default_rng(0)
    days = pd.date_range("2024", periods=200).repeat(4)
    coin = rng.integers(2, size=800)
    frame = pd.DataFrame({"day": days, "weekday": days.day_of_week, "coin": coin})
    frame["measured"], frame["target"] = rng.normal(size=(2, 800))
    data = label_table(load(frame, target="target"))
    shared = map_redundancy(selection_problem(data, 0, silent), np.arange(4)).shared
    assert shared[0, 1] == shared[1, 0] == 1
    assert shared[2:, :2].max() < 0.05
