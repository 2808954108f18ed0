"""The outputs of `analyze` that list rows, where it saw only the sample of a long table."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details
from infolens.analysis.split_table import split_table
from infolens.core.notes import Note, warn_of
from infolens.data.dataset import Dataset
from infolens.data.limits import TooLargeError
from infolens.data.new_examples import set_test_apart
from infolens.data.tables.cells import check_table_size
from infolens.data.tables.reading import Table


def coverage_notes(data: Dataset, hard_examples: bool, pool: Dataset | None) -> list[Note]:
    """How many rows are among the hard examples, and in the `pool` of those to label."""
    if (scan := data.scan) is None:
        return []
    lists = []
    if hard_examples:
        lists.append(("hard examples", len(data), f"{scan.labelled:,} rows that have a target"))
    if pool is not None and pool.scan is not None and len(pool) < scan.unlabelled:
        lists.append(("rows to label", len(pool), f"{scan.unlabelled:,} rows without a target"))
    return [
        Note("scanned", subject, f"drawn from a sample of {count:,} of the {rows}")
        for subject, count, rows in lists
    ]


def whole_split(
    sample: Table,
    reload: Callable[[], Dataset],
    of_sample: Callable[[], pd.DataFrame],
    findings: Findings[Details],
    random_state: int,
) -> pd.DataFrame:
    """A split is of little use unless it has every row, so the table is read whole if it fits."""
    assert sample.scan is not None
    rows = sample.scan.labelled + sample.scan.unlabelled
    try:
        # The readers of files check their size themselves, but a Dask frame does not know its own.
        check_table_size(sample.frame.memory_usage().sum() * rows / len(sample.frame), sample.name)
        data, test_part = set_test_apart(reload())
    except TooLargeError as error:
        lines = of_sample()
        cause = str(error).partition(". ")[0]
        warn_of([Note("scanned", "split", f"has only the {len(lines):,} sampled rows. {cause}")])
        return lines
    message = "has every row, but copies and synthetic rows were only looked for in the sample"
    warn_of([Note("scanned", "split", message)])
    if (grouping := findings.split.grouping) is not None and data.table is not None:
        data = replace(data, groups=data.table.frame[grouping.name].to_numpy()[data.rows])
    return split_table(data, test_part, findings, random_state)
