"""An analysis as a document."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from infolens.analysis.contents.details import ContentDetails
from infolens.analysis.findings import Findings
from infolens.analysis.headline import Headline
from infolens.analysis.images.details import ImageDetails
from infolens.analysis.modelling import Details
from infolens.analysis.tables.details import TableDetails
from infolens.core.notes import counted
from infolens.report.analysis.decisions import decision_sections
from infolens.report.analysis.hard_examples import examples_section
from infolens.report.analysis.more_data import more_data_sections
from infolens.report.analysis.new_data import new_data_figures, new_data_section, with_test_figure
from infolens.report.analysis.other_columns import other_columns_section
from infolens.report.analysis.presenter import Presenter
from infolens.report.analysis.split import with_split
from infolens.report.analysis.summary import further_findings, with_summary
from infolens.report.analysis.verdict import analysis_verdict, model_name
from infolens.report.commands import model_code, with_commands
from infolens.report.contents.presenter import ContentPresenter
from infolens.report.document import (
    WHAT_AS_GOOD_MEANS,
    Block,
    Document,
    KeyFigure,
    Paragraph,
    Section,
    TextTable,
)
from infolens.report.images.presenter import ImagePresenter
from infolens.report.metrics import metric_blocks, metric_figure, metric_text
from infolens.report.tables.presenter import TablePresenter
from infolens.report.text import bit_decimals, interval, number, outcomes, task_of
from infolens.report.warnings import with_warnings
from infolens.targets.amounts import Amounts

PRESENTERS: dict[type[Details], type[Presenter]] = {
    TableDetails: TablePresenter,
    ImageDetails: ImagePresenter,
    ContentDetails: ContentPresenter,
}


def presenter_of(findings: Findings[Details], options: Mapping[str, Any]) -> Presenter:
    """What puts the details of these `findings` into words."""
    return PRESENTERS[type(findings.details)](findings, with_split(options, findings.split))


def analysis_document(presenter: Presenter) -> Document:
    """The whole report."""
    findings = presenter.findings
    has_leak = bool(findings.audit.blamed("leak"))
    sections = _sections_under_a_leak(presenter) if has_leak else _sections(presenter)
    verdict = with_test_figure(analysis_verdict(presenter), findings)
    document = Document(
        title=findings.name,
        subtitle=f"{presenter.extent()}; {task_of(findings.target.task, findings.target.names)}",
        verdict=replace(verdict, findings=list(further_findings(presenter))),
        figures=[*_key_figures(findings), *presenter.figures()],
        sections=[section for section in sections if section.blocks],
        notes=findings.notes,
    )
    document = with_summary(with_warnings(document, findings.audit, presenter.checked), presenter)
    return with_commands(document, findings.audit, findings.diagnosis, presenter.options)


def _sections(presenter: Presenter) -> list[Section]:
    findings, headline = presenter.findings, presenter.findings.headline
    return [
        *map(_with_legend, presenter.main_sections()),
        other_columns_section(presenter),
        Section("The best model", list(_best_model(findings, headline)) if headline else []),
        new_data_section(findings),
        *decision_sections(findings.decisions, headline.metrics if headline else {}),
        *map(_with_legend, presenter.further_sections()),
        *more_data_sections(findings),
        *([examples_section(findings.diagnosis)] if findings.diagnosis else []),
        Section("Use it", list(_usage(presenter)) if findings.learnable else []),
        Section("Error bounds", list(_bounds(headline)) if headline else [], folded=True),
    ]


def _sections_under_a_leak(presenter: Presenter) -> list[Section]:
    """Only the figure at face value, and what was asked for. No advice rests on that model."""
    findings, headline = presenter.findings, presenter.findings.headline
    assert headline is not None
    asked = replace(findings.decisions, segments=(), operating_points=None)
    return [
        *presenter.leak_sections(),
        Section("The best model", list(_best_model(findings, headline))),
        new_data_section(findings),
        *decision_sections(asked, headline.metrics),
        Section("Use it", list(_usage(presenter))),
    ]


def _with_legend(section: Section) -> Section:
    """A table that has the mark of an equally good score explains it."""

    def explained(block: Block) -> Block:
        if isinstance(block, TextTable) and block.marks_as_good:
            return replace(block, caption=f"{block.caption} {WHAT_AS_GOOD_MEANS}".strip())
        return block

    return replace(section, blocks=list(map(explained, section.blocks)))


def _key_figures(findings: Findings[Details]) -> Iterator[KeyFigure]:
    information, decimals = findings.information, bit_decimals(findings.target)
    if findings.headline is not None:
        yield metric_figure(findings.headline.metrics)
    yield from new_data_figures(findings.test)
    yield KeyFigure(
        "Usable information" if findings.headline else "Information, by a rough estimate",
        f"{number(information.value, decimals)} bits",
        f"95% interval {interval(information.low, information.high, decimals)}",
    )
    if findings.target.discrete:
        entropy = f"{number(findings.target_entropy, decimals)} bits"
        yield KeyFigure("All there is to know", entropy, outcomes(findings.target))
    elif findings.headline is not None and not isinstance(findings.target, Amounts):
        error = findings.headline.metrics["mae"]
        removed = max(1 - error.value / error.blind, 0) if error.blind else 0
        yield KeyFigure("Error removed", f"{removed:.0%}", "of the baseline's mean absolute error")


def _best_model(findings: Findings[Details], headline: Headline) -> Iterator[Block]:
    """Every figure in this section comes from the headline's predictions."""
    evaluated = counted(len(headline.held_out.rows), f"held-out {findings.noun}")
    text = f"This is {model_name(findings, headline)}, on {evaluated}."
    if findings.split.kind == "forward":
        text += (
            f" The earliest {findings.noun}s are only trained on, and the baseline too learns from "
            "the past alone."
        )
    if headline.metrics != headline.held_out.metrics:
        text += " Its metrics allow for the selection bias of being the best of several."
    yield Paragraph(text)
    yield from metric_blocks(headline.held_out, headline.metrics)


def _usage(presenter: Presenter) -> Iterator[Block]:
    if presenter.findings.headline is not None:
        yield model_code(presenter.options, presenter.findings.audit)
    yield from presenter.usage()


def _bounds(headline: Headline) -> Iterator[Block]:
    if (bounds := headline.bounds) is None:
        return
    accuracy = headline.metrics["accuracy"]
    most, least = map(_error_rate, accuracy.interval)
    yield Paragraph(
        f"The headline's model has an error rate of {_error_rate(accuracy.value)} ({least} to "
        f"{most}). That is measured. The bounds follow from its bits alone, and are often loose."
    )
    yield Paragraph(
        f"The best possible classifier has an error rate of at most {_rate(bounds.best_at_most)}. "
        "That is Hellman and Raviv's bound, from the low end of the interval."
    )
    if bounds.at_this_information > 1 - accuracy.value:
        return  # The model's answers hold more than its bits show, so the bound does not apply.
    yield Paragraph(
        "A model that extracts only the information found here has an error rate of at least "
        f"{_rate(bounds.at_this_information)}, by Fano's inequality. This is no floor for better "
        "models: usable information is a lower bound, and the data may hold more."
    )


def _error_rate(accuracy: float) -> str:
    """What the accuracy lacks as the page writes it, so that the two add up to 100%."""
    return _rate(1 - float(metric_text("accuracy", accuracy).removesuffix("%")) / 100)


def _rate(error: float) -> str:
    return f"{error:.2%}" if 0 < error < 0.01 else f"{error:.1%}"
