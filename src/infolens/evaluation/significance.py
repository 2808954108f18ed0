"""The one test that the checks of the data share.

Two models predict the same held-out rows. One is clearly better if its paired lead in information
is statistically significant, and large enough to matter.
"""

from infolens.evaluation.engine import HeldOut

LEAST_EFFECT = 0.1
_FALSE_ALARMS = 0.01


def clearly_better(
    model: HeldOut, other: HeldOut | None = None, *, least: float = LEAST_EFFECT, tried: int = 1
) -> bool:
    """Whether `model` clearly beats `other`, or else the baseline, on the rows that both have.

    Parameters
    ----------
    model, other : HeldOut
        Each group counts as one draw. The groups are those of whichever has fewer.
    least : float
        The least effect: a share of H(y) for classes, and of `other`'s error for numbers.
    tried : int
        Among how many comparisons this one was picked, for Bonferroni's correction.
    """
    if other is not None and not len(model.shared_rows(other)[0]):
        return False
    lead, noise = model.mean(model.pointwise) if other is None else model.paired_lead(other)
    # The test is one-sided, and the margin is that of a two-sided interval.
    significant = lead > noise.margin(1 - 2 * _FALSE_ALARMS / tried)
    return significant and model.target.share(lead) >= least
