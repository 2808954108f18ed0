"""The real tables, and the half of them on which anything may be tuned."""

import json

import numpy as np
import pandas as pd

from benchmarks.harness import data_file

# fmt: off
TUNING = {
    "Affairs", "CPS1988", "Carseats", "Credit", "Default", "MedExp", "attrition", "concrete", "fgl",
    "hpc_data", "iris", "meats",  # sound
    "CreditCard", "Smarket", "PSID7682", "colon_trial", "gapminder", "flights", "hotel",  # faulty
    "telco", "housing",
}
# fmt: on
OTHERS = {"telco": "Churn", "ames": "SalePrice", "adult": "income", "housing": "median_house_value"}


def truth():
    """Each wild table's `target` and `fault`, and the `columns` that the fault concerns."""
    return json.loads(data_file("wild/truth.json").read_text())


def file_of(name):
    return data_file(f"{name}.csv.gz" if name in OTHERS else f"wild/{name}.csv.gz")


def sound_tables():
    """The target of each table that has no known fault."""
    return {name: each["target"] for name, each in truth().items() if not each["fault"]} | OTHERS


def train_and_test(name):
    """Two thirds of a table's rows, drawn at random, and the other third."""
    table = pd.read_csv(file_of(name))
    test = np.random.default_rng(0).permutation(len(table)) < len(table) // 3
    return table[~test].reset_index(drop=True), table[test].reset_index(drop=True)
