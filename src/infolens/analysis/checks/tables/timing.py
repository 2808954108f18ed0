"""Questions about when columns are known, which no data can answer."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from infolens.analysis.checks.tables.cues import MOST, AuditedTable, share_of
from infolens.analysis.checks.tables.relatives import with_repeaters
from infolens.columns.typed import Columns
from infolens.core.findings import Question
from infolens.core.notes import joined
from infolens.core.options import option
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.significance import LEAST_EFFECT, clearly_better
from infolens.models.inputs import TrainingTable
from infolens.models.members import quick_trees
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.method import find_relevant

_MOST_NAMED = 5
_MOST_MODEL_COLUMNS = 40
_DURATION = re.compile(r"time|duration|surviv|follow|tenure|(day|week|month|year)s\b|^weeks?$")
_EVENT = re.compile(r"\b(event|status|death|dead|died|cens|fail|relapse|recur|arrest|observed)")


def known_later(
    table: AuditedTable, gains: Mapping[int, float], best: HeldOut
) -> Iterator[Question]:
    """Name the columns that carry most of the information, and those that stand in for the first.

    `gains` holds the nats that each essential column adds to those before it, by its position.
    """
    columns = table.data.columns
    is_lone_text = columns.modelled.sum() == 1 and columns.embedded.any()
    if best.information.low <= 0 or is_lone_text:
        return
    # Where no column stands out, the strongest few are named.
    gains = gains or dict.fromkeys(table.leading[:_MOST_NAMED].tolist(), 1.0)
    if not (carriers := list(gains)[:_MOST_NAMED]):
        return
    if columns.embedded[columns.modelled].all() and len(carriers) == 1:
        yield _one_of_a_pair(columns, carriers[0])
        return
    others = [at for at in _without(table, carriers[0], best) if at not in carriers]
    names, stand_ins = ([*map(columns.name, each)] for each in (carriers, others))
    message = f"The model relies most on {joined(names)}"
    if stand_ins:
        message += f"; without {names[0]}, it turns to {joined(stand_ins)}"
    message += (
        f". {'Are these' if len(names + stand_ins) > 1 else 'Is it'} known at the time of "
        f"predicting? Leave out what is not, with {option('drop')}."
    )
    decisive = columns.modelled.sum() > 1 and clearly_better(best, least=MOST)
    decisive = decisive and gains[carriers[0]] > MOST * sum(gains.values())
    decisive = decisive and _is_irreplaceable(table, carriers[0])
    yield Question("known-later", message, (*names, *stand_ins), bool(decisive))


def _one_of_a_pair(columns: Columns, position: int) -> Question:
    """Among nothing but texts or files, one that does the whole task may not be meant to."""
    name = columns.name(position)
    modelled = np.flatnonzero(columns.modelled).tolist()
    others = [columns.name(at) for at in modelled if at != position]
    message = (
        f"Is it a shortcut that {name} alone gives most of the information? It is if the label is "
        f"about how it relates to {joined(others)}, as in a pair of texts. If it arises after the "
        "label, it is leakage."
    )
    return Question("shortcut", message, (name, *others), decisive=False)


def _is_irreplaceable(table: AuditedTable, position: int) -> bool:
    """Whether a model loses a quarter of its share without a column and those that repeat it.

    In an easy task other columns do as well, so the figure hangs on none of them.
    """
    if position not in table.leading:  # Quick models read no free text.
        return True
    left_out, fold = np.array(with_repeaters(table, [position])), table.halves[0]
    if np.isin(table.leading, left_out).all():
        return True
    whole, rest = table.judge_columns(fold), table.judge_columns(fold, without=left_out)
    return clearly_better(whole, rest, least=MOST**2 * share_of(whole))


def censoring(table: AuditedTable) -> Iterator[Question]:
    """A question if the target is a duration beside an event flag, or such a flag beside one."""
    columns, target = table.data.columns, table.target
    name, values = target.names[0], target.values.ravel()
    if len(target.names) > 1:
        return
    for position in table.leading.tolist():
        other = columns.name(position)
        if not target.discrete and _are_named(name, other):
            flags = columns.values([position])[0]
            if values.min() < 0 or len(np.unique(flags[~np.isnan(flags)])) not in (2, 3):
                continue
            message = (
                f"Is {name} censored where {other} shows no event? Then it is only a lower bound "
                f"in those rows, which calls for a survival model, and {other} is known only "
                f"afterwards: leave it out with {option('drop', other)}."
            )
        elif target.discrete and target.outputs <= 3 and _are_named(other, name):
            times = columns.values([position])[0]
            if columns.discrete[position] or not clearly_better(table.judge_cue(times)):
                continue
            message = (
                f"Is {other} the time until the event in {name}, or until censoring? Then it is "
                f"known only afterwards: leave it out with {option('drop', other)}, or use a "
                "survival model."
            )
        else:
            continue
        yield Question("censoring", message, (other,), decisive=True)
        return


def _are_named(duration: str, event: str) -> bool:
    def words(name: str) -> str:
        return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()

    return bool(_DURATION.search(words(duration)) and _EVENT.search(words(event)))


def _without(table: AuditedTable, strongest: int, best: HeldOut) -> list[int]:
    """The columns that trees turn to without the `strongest`, if they make up for much of it."""
    rest = table.leading[table.leading != strongest][:_MOST_MODEL_COLUMNS]
    columns = table.data.columns
    # Trees also gain from splitting on noise, so they get only what beats random probes.
    problem = SelectionProblem(columns.take(rest), table.target, groups=table.data.groups)
    if not len(rest) or not len(rest := rest[find_relevant(problem, all_pairs=False)]):
        return []
    others = table.judge_columns(table.halves[0], without=np.array([strongest]))
    # These are quick models on half of a sample, so they get less than the headline's would.
    if not clearly_better(others, least=MOST**2 * share_of(best)):
        return []
    inputs = TrainingTable.of(columns.take(rest), table.target).coded
    split_gains = quick_trees(inputs, table.target, table.random_state)[1]
    gains = np.bincount(inputs.owners, split_gains, len(rest))
    order = np.argsort(-gains, kind="stable")[:_MOST_NAMED]
    return list(rest[order[gains[order] >= LEAST_EFFECT * gains.sum()]].tolist())
