"""One score for each set of columns, though several parts of an analysis may have evaluated it."""

from collections.abc import Collection

from infolens.analysis.tables.details import TableDetails
from infolens.analysis.tables.usable import Usable


def score_of(details: TableDetails, names: Collection[str]) -> Usable:
    """That of the best full model of these columns, as for the headline, or else of a quick one."""
    chosen, wanted = [step.name for step in details.selected], set(names)
    full = [(chosen, details.essential)]
    for added in details.additions:
        rest = [name for name in details.modelled if name not in added.columns]
        full.append((rest, Usable.of(len(rest), added.without)))
    full.sort(key=lambda each: -each[1].information.value)
    quick = [(chosen[: point.columns], point) for point in details.curve]
    quick += [([column.name], column.alone) for column in details.verdicts if column.alone]
    evaluated = [(details.modelled, details.all_columns), *full, *quick]
    return next(usable for columns, usable in evaluated if set(columns) == wanted)


def gain_curve(details: TableDetails) -> list[Usable]:
    """The scores of the first essential columns."""
    chosen = [step.name for step in details.selected]
    return [score_of(details, chosen[: point.columns]) for point in details.curve]
