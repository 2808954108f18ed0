"""What a kind of data adds to the report of an analysis."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from infolens.analysis.findings import Findings
from infolens.report.commands import model_step
from infolens.report.document import Code, KeyFigure, Section, Verdict
from infolens.report.scores import Scores


@dataclass(frozen=True)
class Presenter(ABC):
    """Puts the `details` of some `findings` into words. `options` are those of the analysis.

    Attributes
    ----------
    json_keys : tuple of str
        The keys that `json` gives. They are null for other kinds.
    """

    findings: Findings[Any]
    options: Mapping[str, Any]

    json_keys: ClassVar[tuple[str, ...]]

    @property
    def scores(self) -> Scores:
        """How to write the score of any model, where one was trained."""
        return Scores.of(self.findings)

    @property
    @abstractmethod
    def kind(self) -> str:
        """The JSON's name for this kind of data."""

    @property
    @abstractmethod
    def checked(self) -> str:
        """What the audit looked for."""

    @abstractmethod
    def extent(self) -> str:
        """How much data there is, for the subtitle."""

    @abstractmethod
    def advice(self) -> str:
        """A short sentence, or none, that follows the headline's figure."""

    @abstractmethod
    def input(self) -> str:
        """The answer to "What should the model see?"."""

    def caveats(self) -> list[str]:
        """Why a better model may be had than any that was tried."""
        return []

    def prerequisite(self) -> str:
        """A step that has to come before all others, if the analysis could not do its best."""
        return ""

    def training_step(self) -> tuple[str, Code | None]:
        """What to do once the data is in order, starting in lower case, and a command for it."""
        return model_step(self.options, self.findings.audit)

    @abstractmethod
    def step_without_signal(self) -> str:
        """What to try where nothing was learnt."""

    def verdict_without_model(self) -> Verdict:
        """For data that is learnable by a rough estimate, though no model was trained."""
        raise NotImplementedError

    def figures(self) -> list[KeyFigure]:
        return []

    def main_sections(self) -> list[Section]:
        """Those that come before the headline model's metrics."""
        return []

    def further_sections(self) -> list[Section]:
        """Those that come after them."""
        return []

    def leak_sections(self) -> list[Section]:
        """Those that stand in for both while a leak is open."""
        return []

    def usage(self) -> list[Code]:
        """Further lines for the section "Use it"."""
        return []

    @abstractmethod
    def json(self) -> dict[str, Any]: ...

    def held_out_json(self) -> dict[str, Any]:
        """Further keys of `held_out`."""
        return {}

    def task_json(self) -> dict[str, Any]:
        """Further keys of `task`."""
        return {}
