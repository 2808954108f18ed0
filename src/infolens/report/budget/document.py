"""The budget as a document: the verdict, the curve, the images, and how to apply the result."""

from dataclasses import replace

from infolens.analysis.budget.findings import BudgetFindings, JudgedSetting, is_enough
from infolens.analysis.budget.settings import grid
from infolens.core.notes import counted
from infolens.report.budget.charts import frontier_chart
from infolens.report.budget.snippet import setting_snippet
from infolens.report.budget.summary import budget_findings, with_summary
from infolens.report.budget.verdict import budget_verdict
from infolens.report.budget.wording import file_size, percent, percent_span, title
from infolens.report.document import (
    Document,
    Gallery,
    KeyFigure,
    Paragraph,
    Picture,
    Section,
    TextTable,
)
from infolens.report.images.audit import audit_sections
from infolens.report.metrics import TITLES, leading, metric_text
from infolens.report.text import images_text, number, task_of
from infolens.report.warnings import with_warnings

_TERMS = (
    "A setting is a size, colour or grey, and a JPEG quality or lossless PNG. The size is the most "
    "pixels on an image's longer side. A setting's information is what a model that was trained on "
    "such images learns about the label, in bits."
)


def budget_document(findings: BudgetFindings) -> Document:
    """The terminal's report, and the page."""
    target, sections = findings.target, []
    if findings.tried:
        sections += [
            Section("Bits against bytes", [Paragraph(_TERMS), frontier_chart(findings)]),
            Section("One image at each setting on the frontier", [_gallery(findings)]),
        ]
        if (setting := findings.recommended.setting) is not None:
            snippet = setting_snippet(findings, setting)
            sections.append(Section("Apply the setting", [snippet], in_terminal=True))
        sections += [
            Section("Every setting that was tried", [_table(findings)]),
            Section("Method", _method(findings), folded=True),
        ]
    document = Document(
        title=findings.name,
        subtitle=f"{images_text(len(target), findings.notes)}; "
        + task_of(target.task, target.names),
        verdict=replace(budget_verdict(findings), findings=list(budget_findings(findings))),
        figures=_figures(findings),
        sections=[*sections, *audit_sections(findings.evidence)],
        notes=findings.notes,
    )
    checked = "copies, conflicting labels and shortcuts"
    return with_summary(with_warnings(document, findings.audit, checked), findings)


def _figures(findings: BudgetFindings) -> list[KeyFigure]:
    name, _ = leading(findings.original.metrics)

    def values(judged: JudgedSetting) -> tuple[str, str, str]:
        metric = metric_text(name, judged.metrics[name].value)
        return file_size(judged.bytes), metric, f"{number(judged.information.value)} bits"

    labels = "An image takes", f"Held-out {TITLES[name]}", "Information"
    unchanged = findings.recommended is findings.original
    figures = zip(labels, values(findings.recommended), values(findings.original), strict=True)
    return [
        KeyFigure(label, after, "for the originals" if unchanged else f"{before} for the originals")
        for label, after, before in figures
    ]


def _gallery(findings: BudgetFindings) -> Gallery:
    pictures = []
    for each in dict.fromkeys([*findings.frontier, findings.original]):
        detail = f"{file_size(each.bytes)}, keeps {percent(each.kept.value)}"
        if each is findings.recommended:
            detail += ". Recommended."
        pictures.append(Picture(each.example, title(each), detail, photograph=True))
    caption = "The same image, shown at one width. The figures are those of the whole sample."
    return Gallery(pictures, caption)


def _table(findings: BudgetFindings) -> TextTable:
    name, _ = leading(findings.original.metrics)
    rows = [
        (
            title(each),
            number(each.bytes, 0),
            metric_text(name, each.metrics[name].value),
            number(each.information.value),
            percent(each.kept.value),
            number(None) if each is findings.original else percent_span(each.kept),
            _whether_enough(each, findings.keep),
        )
        for each in findings.judged
    ]
    header = ("setting", "bytes", TITLES[name], "bits", "kept", "95% interval", "enough")
    caption = (
        "Bytes are the mean size of a whole file. The share that is kept passes 100% by chance, or "
        "where the model learns more easily from simpler images. A setting is enough if it "
        "reaches the aim after an allowance for selection bias, which is half of its interval's "
        "margin. It is unsure if only the upper part of its interval does."
    )
    highlight = [findings.judged.index(findings.recommended)]
    return TextTable(header, rows, caption, highlight)


def _whether_enough(judged: JudgedSetting, keep: float) -> str:
    if is_enough(judged.kept, keep):
        return "yes"
    return "unsure" if judged.kept.high >= keep else "no"


def _method(findings: BudgetFindings) -> list[Paragraph]:
    height, width = findings.judge_shape
    alone = ""
    if findings.top.size < findings.native.size:
        alone = f" Colour and JPEG quality were tried alone at {findings.top.size:,} pixels."
    return [
        Paragraph(
            f"The information was measured with {findings.judge}. It learnt "
            "anew from the training images at each setting, and was tested on the same "
            f"{counted(findings.held_out, 'held-out image')} each time. It saw all images resized "
            f"to {height}x{width}, so detail that is finer than that was not evaluated."
        ),
        Paragraph(
            f"The search tried {len(findings.tried):,} of {len(grid(findings.top)):,} settings: "
            "first each axis alone, and then combinations. A setting that fell short ruled out all "
            f"poorer ones, and one that was good enough ruled out all that cost more.{alone}"
        ),
        Paragraph(
            "The cheapest of several close settings is often a lucky one. A setting was therefore "
            "good enough only if its share still reached the aim when it was capped at 100% and "
            "lowered by half of its interval's margin, or if its whole interval reached the aim."
        ),
    ]
