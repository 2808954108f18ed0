"""The held-out scores of compared models, written so that none contradicts the headline.

The headline is the best model's score less its selection bias. Wherever that model appears, it has
the headline's figures. Another model may score a little above those by the same kind of chance. It
is then as good and no better, so it reads "≈" and the headline's figure. The JSON has own scores.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from infolens.analysis.findings import Findings
from infolens.analysis.headline import Headline
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric, direction, is_beyond
from infolens.report.document import AS_GOOD
from infolens.report.metrics import TITLES, leading, metric_span, metric_text, with_article
from infolens.report.text import bit_decimals, interval, number


@dataclass(frozen=True)
class Scores:
    """Writes any model's leading metric and bits beside those of the `headline`."""

    headline: Headline
    decimals: int

    @classmethod
    def of(cls, findings: Findings[Any]) -> "Scores":
        assert findings.headline is not None
        return cls(findings.headline, bit_decimals(findings.target))

    @property
    def name(self) -> str:
        """That of the leading metric."""
        return leading(self.headline.metrics)[0]

    @property
    def title(self) -> str:
        return TITLES[self.name]

    def metric(self, metrics: Mapping[str, Metric]) -> Metric:
        """The leading metric to draw: the model's own, or else the headline's."""
        own, best, sign = metrics[self.name], self._best, direction(self.name)
        as_good = sign * best.value <= sign * own.value and not is_beyond(
            self.name, own.value, best
        )
        return best if as_good or self._is_headline(own) else own

    def text(self, metrics: Mapping[str, Metric]) -> str:
        """For a table or a sentence: "94.2%"."""
        if (own := metrics.get(self.name)) is None:
            return number(None)
        shown = metric_text(self.name, self.metric(metrics).value)
        is_exact = self._is_headline(own) or shown == metric_text(self.name, own.value)
        return shown if is_exact else AS_GOOD + shown

    def phrase(self, metrics: Mapping[str, Metric]) -> str:
        """For a sentence: "an accuracy of 94.2%"."""
        return f"{with_article(self.name)} of {self.text(metrics)}"

    def span(self, metrics: Mapping[str, Metric]) -> str:
        return metric_span(self.name, self.metric(metrics))

    def information(self, own: Estimate) -> Estimate:
        """The bits to draw: the model's `own`, or else the headline's."""
        best = self.headline.information
        as_good = best.value <= own.value <= best.high
        return best if as_good or own == self.headline.model.information else own

    def bits(self, own: Estimate) -> str:
        shown = number(self.information(own).value, self.decimals)
        is_exact = own == self.headline.model.information or shown == number(
            own.value, self.decimals
        )
        return shown if is_exact else AS_GOOD + shown

    def bits_span(self, own: Estimate) -> str:
        shown = self.information(own)
        return interval(shown.low, shown.high, self.decimals)

    @property
    def _best(self) -> Metric:
        return self.headline.metrics[self.name]

    def _is_headline(self, own: Metric) -> bool:
        return own == self.headline.held_out.metrics[self.name]
