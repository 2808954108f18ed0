"""What a table adds to a report: which columns a model needs, and how they relate."""

from dataclasses import dataclass
from typing import Any

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.core.notes import counted
from infolens.report.analysis.presenter import Presenter
from infolens.report.contents.ranking import ranking_section
from infolens.report.document import KeyFigure, Section
from infolens.report.tables.additions import additions_section, what_is_added
from infolens.report.tables.checked import checks_text
from infolens.report.tables.column_sets import score_of
from infolens.report.tables.columns import (
    alone_blocks,
    doubt_of_last,
    essential_blocks,
    verdict_blocks,
)
from infolens.report.tables.json import table_json, usable_json
from infolens.report.tables.members import member_advice, member_blocks
from infolens.report.tables.sections import relation_sections
from infolens.report.tables.wording import all_of, names_text, table_extent

_NAMES_SHOWN = 10


@dataclass(frozen=True)
class TablePresenter(Presenter):
    findings: Findings[TableDetails]

    kind = "table"
    json_keys = (
        "additions",
        "essential",
        "features",
        "gain_curve",
        "members",
        "redundancy",
        "interactions",
        "tree",
    )

    @property
    def _details(self) -> TableDetails:
        return self.findings.details

    @property
    def checked(self) -> str:
        return checks_text(self.findings, self.options)

    @property
    def _set_suffices(self) -> bool:
        """Whether there are essential columns, and they do not clearly lose much."""
        return bool(self._details.selected) and not self._details.loses_much

    def extent(self) -> str:
        return table_extent(self.findings.samples, len(self._details.modelled))

    def advice(self) -> str:
        count, total = len(self._details.selected), len(self._details.modelled)
        if not self._set_suffices or count == total or self.findings.audit.blamed("leak"):
            return ""
        if self._details.loses_some:
            verb = "holds" if count == 1 else "hold"
            return f"Of the {total:,} columns, {count:,} {verb} most of the information."
        if self._details.as_good is not None:
            return f"Of the {total:,} columns, at most {count:,} are essential."
        return f"Of the {total:,} columns, {count:,} {'is' if count == 1 else 'are'} essential."

    def input(self) -> str:
        details = self._details
        said = [self._columns_needed(), doubt_of_last(details), self._columns_of_headline()]
        said.append(what_is_added(details, self.scores))
        return " ".join(filter(None, said)) + member_advice(details, self.scores)

    def _columns_needed(self) -> str:
        details = self._details
        if not (names := [step.name for step in details.selected]):
            return "All the columns: each tells too little to be picked out, and they add up."
        listed = names_text(names, _NAMES_SHOWN)
        listed += " that are listed below" * (len(names) > _NAMES_SHOWN)
        if len(names) >= len(details.modelled):
            return f"Every column that it can use: {listed}."
        figures = (
            f"{self.scores.phrase(score_of(details, names).metrics)}, against "
            f"{self.scores.text(details.all_columns.metrics)} from {all_of(len(details.modelled))}"
        )
        if self._set_suffices:
            gives = "It gives" if len(names) == 1 else "They give"
            few = counted(len(names), "essential column")
            if details.loses_some:
                few = f"All the columns, for the best score. A smaller model can do with {few}"
            return f"{few}: {listed}. {gives} {figures}."
        give = "gives" if len(names) == 1 else "give"
        return f"All the columns. The strongest, {listed}, {give} {figures}."

    def _columns_of_headline(self) -> str:
        """A sentence, if the best model saw neither the essential columns nor all."""
        model, details = self.scores.headline.model, self._details
        if model.information in (details.essential.information, details.all_columns.information):
            return ""
        return f"The headline's {self.scores.text(model.held_out.metrics)} is from {model.name}."

    def caveats(self) -> list[str]:
        return list(self._details.caveats)

    def step_without_signal(self) -> str:
        return "Gather more rows, or columns that say more about the target."

    def figures(self) -> list[KeyFigure]:
        details = self._details
        count = f"{len(details.selected):,} of {len(details.modelled):,}"
        if self.findings.audit.blamed("leak") or len(details.modelled) == 1:
            return []
        doubt = "" if details.as_good is None else f"{details.as_good.columns:,} may be enough"
        detail = "all the columns score better" if details.loses_some else doubt
        return [KeyFigure("Essential columns", count, detail)]

    def leak_sections(self) -> list[Section]:
        verdicts = verdict_blocks(self._details, self.findings.audit.blamed("leak"))
        return [Section("A verdict on every column", list(verdicts))]

    def main_sections(self) -> list[Section]:
        essential = list(essential_blocks(self.findings, self.options))
        return [
            Section("The essential columns", essential, len(self._details.modelled) > 1),
            Section("What single columns tell alone", list(alone_blocks(self.findings)), True),
            additions_section(self._details, self.scores),
        ]

    def further_sections(self) -> list[Section]:
        members = Section(
            "The models in the blend", list(member_blocks(self._details, self.scores))
        )
        rankings = [
            ranking_section(each, self.scores, alone=False) for each in self._details.rankings
        ]
        verdicts = Section("A verdict on every column", list(verdict_blocks(self._details)))
        return [verdicts, *rankings, members, *relation_sections(self.findings)]

    def held_out_json(self) -> dict[str, Any]:
        return {"all_columns": usable_json(self._details.all_columns)}

    def json(self) -> dict[str, Any]:
        return table_json(self.findings, self.options)
