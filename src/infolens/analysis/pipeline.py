"""The one analysis: evaluate models, choose one, check the data, and look into its labels."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from infolens.analysis.checks.spellings import with_spellings
from infolens.analysis.decisions.findings import check_requests, find_decisions
from infolens.analysis.diagnosis import diagnose
from infolens.analysis.findings import Findings
from infolens.analysis.headline import Headline
from infolens.analysis.modelling import Details, EvaluatedModel, Modelling, best_of
from infolens.analysis.new_data.pipeline import with_new_data
from infolens.analysis.other_columns import other_columns
from infolens.analysis.split.search import ChosenSplit, choose_split, open_roles
from infolens.core.notes import Note
from infolens.core.threads import Task
from infolens.core.units import nats_per
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.metrics import scores_better
from infolens.evaluation.selection_bias import without_selection_bias


def run_analysis(
    data: Dataset,
    modelling: Modelling,
    test: NewExamples | None = None,
    pool: Dataset | None = None,
) -> Findings[Details]:
    """Analyse `data` with the `modelling` that was made of it.

    Only the finished model meets the `test` set, and the `pool` of examples to be labelled.
    """
    check_requests(data, modelling.run.goal)
    with modelling.threads():
        split = find_split(data, modelling)
        if test is not None:
            test.require(modelling.needed_columns())
        models = modelling.evaluate()
        split = _as_evaluated(split, data, modelling)
        headline = _headline(models, modelling)
        best = None if headline is None else headline.held_out
        audited, detailed = Task(modelling.audit, best), Task(modelling.details, best)
        on_random_folds = Task(_on_random_folds, modelling, split, headline)
        repeatable = best_of(model for model in models if model.learner is not None)
        diagnosis, remarks = (None, []) if repeatable is None else diagnose(modelling, repeatable)
        (audit, audit_notes), (details, notes) = audited.result(), detailed.result()
        flattered = on_random_folds.result()
        others = None if headline is None else other_columns(data, modelling, split)
        decisions, told = find_decisions(data, modelling, headline, diagnosis)
    split, flattered, withdrawn = _borne_out(split, headline, flattered, modelling.repeats_headline)
    has_groups = data.groups is not None or split.grouping is not None
    grouped = has_groups and best is not None and best.groups is not None
    audit = with_spellings(audit + split.audit, modelling.target, best)
    if any(warning.kind in ("repeated-rows", "near-duplicates") for warning in audit.warnings):
        # The warning counts them in the whole table, and each note in another sample of it.
        notes = [note for note in notes if note.kind != "repeated-rows"]
    findings = Findings(
        name=data.name,
        noun=modelling.noun,
        target=modelling.target,
        samples=len(modelling.target) if data.scan is None else data.scan.labelled,
        headline=headline,
        split=split,
        on_random_folds=flattered,
        membership=modelling.membership(),
        held_out_groups=len(pd.unique(best.groups)) if grouped and best else None,
        diagnosis=diagnosis,
        audit=audit,
        decisions=decisions,
        other_columns=others,
        details=details,
        notes=tuple(dict.fromkeys([*notes, *remarks, *audit_notes, *told, *withdrawn])),
    )
    return with_new_data(findings, data, modelling, test, pool)


def find_split(data: Dataset, modelling: Modelling) -> ChosenSplit:
    """Choose the split, and have the `modelling` follow it."""
    roles, stage = open_roles(data), "Finding the split"
    candidates = modelling.split_candidates(roles) if roles else None
    modelling.run.progress(stage, 0, 1)
    split = choose_split(data, candidates, modelling.noun, modelling.run.random_state)
    modelling.run.progress(stage, 1, 1)
    modelling.use_split(split)
    return split


def _as_evaluated(split: ChosenSplit, data: Dataset, modelling: Modelling) -> ChosenSplit:
    """A given validation part is the one fold, unless groups or time have overruled it."""
    if data.parts is None or split.kind == "forward":
        return split
    if len(modelling.folds) == 1:
        return replace(split, kind="given", column=data.roles.split)
    return replace(split, kind="random", column=None) if split.kind == "given" else split


def _on_random_folds(
    modelling: Modelling, split: ChosenSplit, headline: Headline | None
) -> HeldOut | None:
    if headline is None or split.kind == "random":
        return None
    return modelling.on_random_folds(headline.model) or split.on_random_folds


def _borne_out(
    split: ChosenSplit, headline: Headline | None, random: HeldOut | None, alike: bool
) -> tuple[ChosenSplit, HeldOut | None, list[Note]]:
    """A quick model chose the split, and a warning must not contradict the headline's figures.

    Where `random` folds give a model that is `alike` less, the warning becomes a note. Where they
    give that only to a weaker model, the figure says nothing of the split, and is left out.
    """
    is_ahead = headline and random and scores_better(headline.metrics, random.metrics)
    if not is_ahead or not split.audit.warnings:
        return split, random, []
    if not alike:
        return split, None, []
    message = "splits the folds, since random ones flattered a quick model, though not the best one"
    notes = [Note(each.kind, each.subjects[0], message) for each in split.audit.warnings]
    return replace(split, audit=replace(split.audit, warnings=())), random, notes


def _headline(models: Sequence[EvaluatedModel], modelling: Modelling) -> Headline | None:
    if (best := best_of(models)) is None:
        return None
    tried = dict.fromkeys([*(model.held_out for model in models), *modelling.other_runs()])
    fair = without_selection_bias(best.held_out, list(tried), modelling.run.random_state)
    bit = nats_per("bits")
    return Headline(best, fair.information / bit, fair.metrics, fair.bias / bit)
