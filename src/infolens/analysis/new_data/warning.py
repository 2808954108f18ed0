"""The warning that the headline does not carry over to a test set."""

from collections.abc import Mapping

from infolens.analysis.new_data.findings import NewDataFindings
from infolens.core.findings import Audit, DataWarning
from infolens.data.tables.layout import listed
from infolens.evaluation.metrics import Metric


def shift_audit(test: NewDataFindings, headline: Mapping[str, Metric], noun: str) -> Audit:
    """A shift matters if it is large, or if the model clearly does worse for it."""
    shift, is_worse = test.shift, test.falls_short_of(headline)
    has_moved = shift is not None and shift.is_significant
    # Without labels, only a shift of the inputs can be a reason to expect less.
    is_worse &= bool(test.metrics) or has_moved
    if not is_worse and not (shift is not None and shift.is_large):
        return Audit()
    names = tuple(column.name for column in shift.columns) if shift else ()
    sentences = []
    if shift is not None and has_moved:
        where = f", above all in {listed(names)}" if names else ""
        sentences.append(
            f"The test {noun}s differ from the training {noun}s{where}: a classifier tells them "
            f"apart with an AUC of {shift.auc.value:.2f}."
        )
    is_open = not test.metrics and test.is_too_far
    if is_worse:
        does = "does" if test.metrics else "is expected to do"
        sentences.append(f"The model {does} clearly worse on the test set than the headline says.")
    elif is_open:
        sentences.append("They lie too far outside the training data to say how the model does.")
    else:
        shown = "shows" if test.metrics else "is expected to show"
        sentences.append(f"The model {shown} no clear loss on them.")
    if shift is not None and not has_moved:
        sentences.append("The inputs look alike, so the labels may follow another rule there.")
    if not test.metrics:
        remedy = (
            f"Check how the test {noun}s were made, and label some of them to measure the model."
        )
    elif has_moved:
        remedy = f"Go by the test figure, and add training {noun}s like the test set's."
    else:
        remedy = "Go by the test figure, and check how the two sets were drawn and labelled."
    return Audit([DataWarning("shift", " ".join(sentences), names, remedy, is_worse or is_open)])
