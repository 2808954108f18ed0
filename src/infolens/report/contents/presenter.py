"""What a set of sounds or signals adds to a report: which representation a model needs."""

from dataclasses import dataclass
from typing import Any

from infolens.analysis.contents.details import ContentDetails
from infolens.analysis.findings import Findings
from infolens.core.notes import counted
from infolens.report.analysis.presenter import Presenter
from infolens.report.contents.channels import channels_json, channels_needed, channels_section
from infolens.report.contents.ranking import best_representation, ranking_json, ranking_section
from infolens.report.document import KeyFigure, Section


@dataclass(frozen=True)
class ContentPresenter(Presenter):
    findings: Findings[ContentDetails]

    json_keys = ("representations", "channels")

    @property
    def _details(self) -> ContentDetails:
        return self.findings.details

    @property
    def kind(self) -> str:
        return self._details.kind.name

    @property
    def checked(self) -> str:
        return "copies and shortcuts" if self._details.kind.cues else "copies"

    def extent(self) -> str:
        findings = self.findings
        sampled = any((n.kind, n.subject) == ("sampled", findings.name) for n in findings.notes)
        return "a sample of " * sampled + counted(len(findings.target), findings.noun)

    def advice(self) -> str:
        ranking = self._details.ranking
        return f"Use {ranking.best.name} as the representation." * (len(ranking.candidates) > 1)

    def input(self) -> str:
        best, channels = (
            best_representation(self._details.ranking, self.scores),
            self._details.channels,
        )
        return f"{best} {channels_needed(channels, self.scores)}" if channels else best

    def caveats(self) -> list[str]:
        return list(filter(None, [self._details.kind.lacking()]))

    def step_without_signal(self) -> str:
        return f"Gather more {self.findings.noun}s, or check that a person can tell their labels."

    def figures(self) -> list[KeyFigure]:
        ranking = self._details.ranking
        tried = f"of {len(ranking.candidates)} that were tried"
        if ties := ranking.ties(ranking.best):
            tried += f"; tied with {len(ties)}"
        return [KeyFigure("Best representation", ranking.best.name, tried)]

    def main_sections(self) -> list[Section]:
        ranking, channels = (
            ranking_section(self._details.ranking, self.scores),
            self._details.channels,
        )
        return [ranking, channels_section(channels)] if channels else [ranking]

    def json(self) -> dict[str, Any]:
        channels = self._details.channels
        return {
            "representations": ranking_json(self._details.ranking),
            "channels": channels and channels_json(channels),
        }
