"""How much time the analysis of a table spends."""

from typing import NamedTuple

from infolens.core.errors import check_choice
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.evaluation.engine import FOLDS


class Effort(NamedTuple):
    """What one level of effort means for a table.

    Attributes
    ----------
    folds : int
        Of cross-validation.
    rows : int or None
        The most rows that models learn from in those folds. None means all.
    budget, kept_budget : int
        How many times the usual time a fit may take, in the folds and for the model that is kept.
    quick : bool
        Whether the models are not tuned, and the columns are selected more roughly.
    fine_tunes : bool
        Whether an encoder of text is also fine-tuned.
    """

    folds: int = FOLDS
    rows: int | None = 20_000
    budget: int = 1
    kept_budget: int = 9
    quick: bool = False
    fine_tunes: bool = False

    @property
    def notes(self) -> list[Note]:
        message = (
            f"a first look, with untuned models in {self.folds} folds and a rough selection; "
            f"{option('effort', 'normal')} may find more"
        )
        return [Note("reduced-effort", "effort", message)] * self.quick


_QUICK = Effort(folds=3, rows=3000, kept_budget=1, quick=True)
_EFFORTS = {
    "minimal": _QUICK,
    "quick": _QUICK,
    "normal": Effort(),
    "thorough": Effort(rows=None, budget=4, kept_budget=16, fine_tunes=True),
}


def effort_named(name: str) -> Effort:
    check_choice("effort", name, _EFFORTS)
    return _EFFORTS[name]
