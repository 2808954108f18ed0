"""What should be fixed in the labels."""

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.notes import counted


def what_to_fix(diagnosis: Diagnosis | None) -> str:
    """The answer to "What should be fixed?"."""
    if diagnosis is None:
        return "The labels could not be checked, and the notes say why."
    labels = f"None of the {len(diagnosis.examples):,} labels that were checked is clearly wrong."
    if suspects := diagnosis.suspects:
        labels = (
            f"At least {counted(suspects, 'label is', 'labels are')} probably wrong. That counts "
            "only the clearest cases, so look at all the “Hard examples” on the page."
        )
    return labels
