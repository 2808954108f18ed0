"""The results of `analyze` and `budget`, in each form in which they are shown or kept."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

import pandas as pd

from infolens.analysis.findings import Findings
from infolens.analysis.images.details import ImageDetails
from infolens.analysis.modelling import Details
from infolens.api.cluster import on_cluster_if_running
from infolens.api.model import Model
from infolens.api.output import CommandOutput
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.files import PathOrText, write_text
from infolens.core.findings import DataWarning, Issue, Question
from infolens.core.notes import Note, joined, warn_of
from infolens.core.options import option
from infolens.core.progress import Progress
from infolens.report.analysis.document import analysis_document, presenter_of
from infolens.report.analysis.json import analysis_json
from infolens.report.document import Document
from infolens.report.page import notebook_html, page_html
from infolens.report.strict_json import json_text
from infolens.report.terminal import terminal_text
from infolens.report.text import harmless
from infolens.report.warnings import suspect_issues
from infolens.studies.ranking.comparison import Comparison

_NOTES_SHOWN = 12


class Report:
    """A result, as a document for people and as JSON for programs."""

    def __init__(self, document: Document, json: dict[str, Any]) -> None:
        self._document, self._json = document, json

    @property
    def notes(self) -> tuple[Note, ...]:
        """All that was inferred, sampled or skipped, each with `kind`, `subject` and `message`."""
        return tuple(self._document.notes)

    def to_json(self, path: PathOrText | None = None) -> str:
        """The strict JSON document, which is also written to `path` if one is given."""
        return _kept(json_text(self._json), path)

    def to_html(self, path: PathOrText | None = None) -> str:
        """The self-contained page, which is also written to `path` if one is given."""
        return _kept(page_html(self._document), path)

    def __repr__(self) -> str:
        notes = "".join(f"note: {note}\n" for note in self.notes[:_NOTES_SHOWN])
        if len(self.notes) > _NOTES_SHOWN:
            notes += f"note: and {len(self.notes) - _NOTES_SHOWN:,} more, which `notes` holds\n"
        closing = 'For the whole report, call .to_html("report.html").'
        return harmless(notes) + terminal_text(self._document, closing=closing)

    def _repr_html_(self) -> str:
        return notebook_html(self._document)


class Analysis(Report):
    """What `analyze` found. It prints as the terminal report, and shows in Jupyter as the page."""

    def __init__(
        self,
        findings: Findings[Details],
        options: Mapping[str, Any],
        progress: Progress | bool = False,
        split: Callable[[], pd.DataFrame] = pd.DataFrame,
        scheduler: Any = None,
    ) -> None:
        self._findings, self._split, self._progress = findings, split, progress
        self._scheduler, self._device = scheduler, options.get("device")
        presenter = presenter_of(findings, options)
        document = analysis_document(presenter)
        super().__init__(document, analysis_json(presenter, document.verdict))

    @property
    def metrics(self) -> dict[str, dict[str, Any]]:
        """The held-out metrics by name, each with `value`, `interval` and the baseline, `blind`."""
        return deepcopy(self._json["task"].get("metrics") or {})

    @cached_property
    def model(self) -> Model:
        """The headline's model, calibrated. On first use it is refitted on all the examples."""
        if (headline := self._findings.headline) is None:
            raise InputError(
                f"No model was trained. Leave out {option('score', 'omi')} or, without PyTorch, "
                f"give {option('families', 'linear')}."
            )
        if leaks := self._findings.audit.blamed("leak"):
            message = (
                f"may learn from leakage in {joined(leaks)}, and then fail in use. Unless that "
                f"is known at the time of predicting, run again with {option('drop', leaks)}"
            )
            warn_of([Note("leak", "the model", message)])
        if (kept := self._findings.kept) is None:
            with (
                showing(self._progress) as tell,
                on_cluster_if_running(self._scheduler, self._device, tell),
            ):
                kept = headline.model.kept(tell)
        return Model(kept.pipeline, self._findings.target, kept.calibration)

    @property
    def test(self) -> dict[str, Any] | None:
        """The test set's `samples`, `metrics`, `estimated` metrics and `shift`, as in the JSON."""
        found: dict[str, Any] | None = deepcopy(self._json["test"])
        return found

    @property
    def split(self) -> pd.DataFrame:
        """A row for every example, for your own training: `example`, `group`, `split`, `reason`."""
        return self._split()

    @property
    def to_label(self) -> pd.DataFrame | None:
        """If asked for, each unlabelled `example` with `predicted`, the most useful first."""
        ordered = self._findings.to_label
        return None if ordered is None else ordered.copy()

    @property
    def warnings(self) -> list[DataWarning]:
        """The faults of the data, each with `kind`, `message`, `subjects` and `remedy`."""
        return list(self._findings.audit.warnings)

    @property
    def questions(self) -> list[Question]:
        """What only you can know, each with `kind`, `message`, `subjects` and `decisive`."""
        return list(self._findings.audit.questions)

    @property
    def issues(self) -> pd.DataFrame:
        """A row for each copy, conflict and suspect label: `example`, `kind`, `other`, `detail`."""
        diagnosis = self._findings.diagnosis
        suspects = [] if diagnosis is None else suspect_issues(diagnosis)
        rows = [*self._findings.audit.issues, *suspects]
        return pd.DataFrame(rows, columns=Issue._fields, dtype=object)

    @property
    def comparison(self) -> Comparison:
        """For images, the candidates' ranking, as `compare_representations` gives it."""
        if not isinstance(details := self._findings.details, ImageDetails):
            raise AttributeError("Only the analysis of images compares representations.")
        return details.comparison

    @property
    def examples(self) -> pd.DataFrame | None:
        """The examples that were evaluated, hardest first, as `rank_examples` gives them."""
        diagnosis = self._findings.diagnosis
        return None if diagnosis is None else diagnosis.examples.copy()


def output_of(analysis: Analysis) -> CommandOutput:
    """The analysis as the command line shows it."""
    return CommandOutput(analysis._document, analysis._json, warned=bool(analysis.warnings))


def _kept(text: str, path: PathOrText | None) -> str:
    if path is not None:
        write_text(text, path)
    return text
