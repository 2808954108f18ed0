"""The last step of an analysis, and the only one that sees new examples."""

from dataclasses import replace

from infolens.analysis.findings import Findings
from infolens.analysis.modelling import Details, Modelling
from infolens.analysis.new_data.assessment import Assessor
from infolens.analysis.new_data.copies import crossing_audit
from infolens.analysis.new_data.warning import shift_audit
from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.dataset import Dataset
from infolens.data.new_examples import NewExamples


def with_new_data(
    findings: Findings[Details],
    data: Dataset,
    modelling: Modelling,
    test: NewExamples | None,
    pool: Dataset | None,
) -> Findings[Details]:
    """The `findings` about `data`, with those about a `test` set and a `pool` to be labelled."""
    headline, noun = findings.headline, modelling.noun
    if headline is None and pool is not None:
        raise InputError(f"{option('to_label')} needs a model. Leave out {option('score', 'omi')}.")
    if headline is None or (test is None and pool is None):
        return findings if test is None else _without_a_model(findings, modelling, test)
    kept = headline.model.kept(modelling.run.progress)
    assessor = Assessor(
        data, modelling, kept, headline.held_out, findings.split, findings.membership
    )
    with modelling.threads():
        if test is not None:
            found, shared = assessor.assess(test)
            audit = findings.audit + shift_audit(found, headline.metrics, noun) + shared
            findings = replace(findings, test=found, audit=audit)
        to_label = None if pool is None else assessor.to_label(pool)
    # A note on a split that was drawn would speak of other test examples than the user's.
    has_other_test = test is not None and findings.split.kind != "given"
    own = [note for note in findings.notes if not (has_other_test and note.kind == "split")]
    notes = tuple(dict.fromkeys([*own, *assessor.notes]))
    return replace(findings, kept=kept, to_label=to_label, notes=notes)


def _without_a_model(
    findings: Findings[Details], modelling: Modelling, test: NewExamples
) -> Findings[Details]:
    copies = () if test.labels is None else modelling.copies_in(test)
    note = Note("test-part", test.data.name, "has no figure, since no model was trained")
    audit = findings.audit + crossing_audit(test, copies, modelling.noun)
    return replace(findings, audit=audit, notes=(*findings.notes, note))
