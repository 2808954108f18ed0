"""The kept model on new examples: its metrics, the shift, an estimate, and what to label."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from infolens.analysis.modelling import Kept, Membership, Modelling
from infolens.analysis.new_data.columns import shifted_column
from infolens.analysis.new_data.copies import crossing_audit, synthetic_audit
from infolens.analysis.new_data.entities import Entities, entities_of, shared_entities_audit
from infolens.analysis.new_data.estimate import estimate_metrics
from infolens.analysis.new_data.findings import NewDataFindings, ShiftFindings
from infolens.analysis.new_data.scoring import Predicted, in_order_of, scores_on
from infolens.analysis.new_data.shift import FEWEST_EXAMPLES, Shift, measure_shift, shifted_columns
from infolens.analysis.new_data.to_label import order_by_use, points_of, uncertainty
from infolens.analysis.split.search import ChosenSplit
from infolens.columns.typed import Columns, read_columns
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.findings import Audit
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.dataset import Dataset
from infolens.data.files.types import skipped_notes
from infolens.data.new_examples import NewExamples
from infolens.data.splits import group_codes
from infolens.data.tables.layout import listed
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.metrics import Metric
from infolens.models.naming import UnusableError
from infolens.models.pipelines.spread import spread
from infolens.targets.new_labels import are_learnable

_MOST_FILES = 4000
_MOST_OLD, _MOST_NEW, _MOST_CELLS = 10_000, 5000, 3_000_000
_MOST_FEATURES, _COMPONENTS = 100, 48
_MOST_UNLIKE = 0.5
_TYPICAL_SHOWN = 8
_RUNS = 25


@dataclass(eq=False)
class Assessor:
    """The model that is `kept`, refitted on all of `data`, and the headline's own predictions."""

    data: Dataset
    modelling: Modelling
    kept: Kept
    held_out: HeldOut
    split: ChosenSplit
    membership: Membership

    def __post_init__(self) -> None:
        self.notes: list[Note] = []
        self._seed = self.modelling.run.random_state

    def assess(self, test: NewExamples) -> tuple[NewDataFindings, Audit]:
        """All that is told of a test set, and the warnings about what it shares with `data`."""
        self.notes += [replace(n, subject=_within(test.data, n.subject)) for n in test.data.notes]
        test, synthetic = self._real(test.take(self._affordable(test)))
        read, predictions = self._predict(test.data)
        test = test.take(read)
        copies = self.modelling.copies_in(test) if test.labels is not None else []
        audit = synthetic + crossing_audit(test, copies, self.modelling.noun)
        fresh = np.setdiff1d(np.arange(len(test.data)), [copy.row for copy in copies])
        test, predictions = test.take(fresh), predictions.take(fresh)
        entities = entities_of(self.data, test.data, self.split, self.membership.of(self.data)[0])
        if entities is not None:
            test = replace(test, data=replace(test.data, groups=entities.new))
        if (metrics := self._scores(test, predictions)) is not None:
            audit += shared_entities_audit(entities, self.split, self.modelling.noun)
        shift, estimated = self._shift_and_estimate(test.data, predictions, entities)
        samples = len(test.data) if metrics is None else len(test.labelled)
        found = NewDataFindings(test.data.name, samples, len(copies), metrics, shift, estimated)
        return found, audit

    def to_label(self, pool: Dataset) -> pd.DataFrame:
        """Every `example` of the `pool` with what is `predicted` of it, the most useful first."""
        read, predictions = self._predict(pool)
        pool, known = pool.take(read), self.modelling.target
        doubt = uncertainty(known, predictions.scores, self.kept.calibration)
        # In a long pool the least certain compete, and stand in for the others.
        doubtful, rest = np.split(np.argsort(-doubt, kind="stable"), [self._most(_MOST_NEW)])
        doubtful, old = np.sort(doubtful), self._some(len(self.modelling.sample.target), _MOST_OLD)
        features = self.modelling.side_by_side(old, pool.take(doubtful))
        points = points_of(features) if isinstance(features, Columns) else features
        first = order_by_use(points[: len(old)], points[len(old) :], doubt[doubtful])
        order = np.concatenate([doubtful[first], rest])
        answers = known.take(np.zeros(len(order), np.int64)).answers(predictions.answers[order])
        predicted = {key: each for key, each in answers.items() if key.startswith("predicted")}
        return pd.DataFrame({"example": pool.examples[order]} | predicted)

    def _affordable(self, test: NewExamples) -> Integers:
        """Every row of a table, but a sample of many files, in which the labelled go first."""
        run, count = self.modelling.run, len(test.data)
        most = max(_MOST_FILES, run.max_samples or 0)
        if not test.data.contents or run.every_example or count <= most:
            return np.arange(count)
        message = f"used {most:,} of {count:,}, at random; {option('max_samples')} raises that"
        self.notes.append(Note("sampled", test.data.name, message))
        rng = np.random.default_rng(self._seed)
        order = np.concatenate([rng.permutation(test.labelled), rng.permutation(test.unlabelled)])
        return np.sort(order[:most])

    def _real(self, test: NewExamples) -> tuple[NewExamples, Audit]:
        """Oversampling before the split leaves rows in the test set that training gave away."""
        if test.labels is None or not len(made := self.modelling.synthetic_in(test)):
            return test, Audit()
        audit = synthetic_audit(test.data.examples[made].tolist())
        return test.take(np.delete(np.arange(len(test.data)), made)), audit

    def _predict(self, new: Dataset) -> tuple[Integers, Predicted]:
        """The rows that can be read, and their calibrated predictions."""
        (pipeline, calibration), run = self.kept, self.modelling.run
        inputs = pipeline.inputs_of(new)
        try:
            outputs = spread(pipeline)(inputs, self.modelling.device, run.progress)
        except UnusableError as error:
            raise InputError(f"The model cannot predict {new.name}: {error}.") from error
        skipped = [(str(new.examples[row]), why) for row, why in outputs.skipped.items()]
        if len(skipped) == len(new):
            raise InputError(f"No example of {new.name} can be read. {': '.join(skipped[0])}.")
        self.notes += [*outputs.notes, *outputs.unseen.notes, *skipped_notes(skipped)]
        read = np.delete(np.arange(len(new)), list(outputs.skipped))
        values = outputs.values
        return read, Predicted(calibration.answers(values), calibration.apply(values))

    def _scores(self, test: NewExamples, predictions: Predicted) -> dict[str, Metric] | None:
        known, labels, noun = self.modelling.target, test.labels, self.modelling.noun
        if labels is None or not (learnable := are_learnable(known, labels)).any():
            return None
        if lacking := len(test.unlabelled):
            message = f"{counted(lacking, noun)} with no label predicted, but not scored"
            self.notes.append(Note("unlabelled", test.data.name, message))
        if len(unseen := np.flatnonzero(~learnable)):
            classes = listed(list(dict.fromkeys(map(labels.spelt, unseen.tolist()))))
            message = (
                f"{counted(len(unseen), noun)} of classes that training never saw ({classes}): "
                "errors in the accuracy and the balanced accuracy, and left out of other metrics"
            )
            self.notes.append(Note("unseen-classes", test.data.name, message))
        groups = None if test.data.groups is None else test.data.groups[test.labelled]
        found = scores_on(labels, predictions.take(test.labelled), groups, known)
        return in_order_of(self.held_out.metrics, found)

    def _shift_and_estimate(
        self, new: Dataset, predictions: Predicted, entities: Entities | None
    ) -> tuple[ShiftFindings | None, dict[str, Metric] | None]:
        if len(new) < FEWEST_EXAMPLES:
            message = f"shift is not looked for in fewer than {FEWEST_EXAMPLES} examples"
            self.notes.append(Note("shift", new.name, message))
            return None, None
        old = self._some(len(self.modelling.sample.target), _MOST_OLD)
        if len(some := self._some(len(new), _MOST_NEW)) < len(new):
            message = f"looked for in {len(some):,} of the {len(new):,} new examples, at random"
            self.notes.append(Note("sampled", "shift", message))
        new, stage = new.take(some), "Looking for shift"
        features = self.modelling.side_by_side(old, new)
        columns = features if isinstance(features, Columns) else _as_columns(features, self._seed)
        self.modelling.run.progress(stage, 0, 1)
        shift = measure_shift(
            columns, self._sampling_weights(old), self._groups(old, new, entities), self._seed
        )
        found = ShiftFindings(shift.auc, shift.is_significant, shift.is_large)
        needs_examples = shift.is_significant
        if shift.is_significant and isinstance(features, Columns):
            carriers = shifted_columns(columns, shift, self._seed).tolist()
            found = replace(
                found, columns=[shifted_column(columns, at, len(old)) for at in carriers]
            )
            needs_examples = columns.identifier[carriers].any()
        if needs_examples:
            rows = np.sort(np.argsort(-shift.new, kind="stable")[:_TYPICAL_SHOWN])
            previews = self.modelling.previews_of(new.take(rows))
            found = replace(
                found, typical=list(zip(map(str, new.examples[rows]), previews, strict=False))
            )
        self.modelling.run.progress(stage, 1, 1)
        return found, self._estimate(shift, old, predictions)

    def _estimate(self, shift: Shift, old: Integers, new: Predicted) -> dict[str, Metric] | None:
        if shift.unlike_share > _MOST_UNLIKE:
            return None
        held_out = self.held_out
        rows: Integers = np.arange(len(held_out.rows))
        ratios: Floats = np.zeros(len(rows))
        if shift.is_significant:
            _, rows, among_old = np.intersect1d(held_out.rows, old, return_indices=True)
            ratios = shift.old[among_old]
        found = estimate_metrics(held_out, rows, ratios, new, self._seed)
        return found and in_order_of(held_out.metrics, found)

    def _groups(self, old: Integers, new: Dataset, entities: Entities | None) -> Array | None:
        """Those of the `old` rows of the sample and then of the `new`, which may share some."""
        sample = self.modelling.sample
        if entities is not None and new.groups is not None:
            return np.append(entities.old[self._rows_in_data(old)], new.groups)
        if (codes := group_codes(sample.groups, len(sample.target))) is None:
            return None
        # New entities that are not named are best kept whole by keeping neighbours together.
        run = max(len(new) // _RUNS, 1) if self.split.kind == "grouped" else 1
        return np.concatenate([codes[old], -1 - np.arange(len(new)) // run])

    def _sampling_weights(self, old: Integers) -> Floats:
        """A sample that keeps all of a rare class is unlike the data, but for its weights."""
        if (weights := self.modelling.sample.target.weights) is None:
            return np.ones(len(old))
        own = self.data.labels.weights
        return np.asarray(weights[old] / (1 if own is None else own[self._rows_in_data(old)]))

    def _rows_in_data(self, old: Integers) -> Integers:
        place = {name: row for row, name in enumerate(self.data.examples.tolist())}
        return np.array([place[name] for name in self.modelling.sample.names[old].tolist()])

    def _most(self, rows: int) -> int:
        return min(rows, max(_MOST_CELLS // self.data.inputs.shape[1], 1000))

    def _some(self, count: int, most: int) -> Integers:
        return np.sort(np.random.default_rng(self._seed).permutation(count)[: self._most(most)])


def _as_columns(embeddings: Floats, random_state: int) -> Columns:
    """The principal components of wide embeddings, in which trees find their way."""
    if embeddings.shape[1] > _MOST_FEATURES:
        count = min(_COMPONENTS, len(embeddings) // 2)
        embeddings = PCA(count, random_state=random_state).fit_transform(embeddings)
    return read_columns(embeddings)


def _within(data: Dataset, subject: str) -> str:
    return subject if subject == data.name else f"{subject} (in {data.name})"
