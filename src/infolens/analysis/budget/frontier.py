"""The search for the cheapest setting that is good enough, in a small part of the grid.

It rests on one assumption: a setting that keeps no more on any axis tells no more of the labels.
A setting that falls short thus rules out all that are within it, and one that is good enough rules
out all that cost more.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import replace

from infolens.analysis.budget.settings import Setting

WORTH_A_TRIAL = 0.8
"""A setting is tried only if it needs less than this share of the bytes of the best so far."""

MOST_COMBINATIONS = 8

# The curve goes on below the answer, at these shares of its bytes and at a usual quality.
_LOWER_BUDGETS = (0.5, 0.3)
_USUAL_QUALITY = 50


def search_frontier(
    costs: Mapping[Setting, float], original_cost: float, is_enough: Callable[[Setting], bool]
) -> None:
    """Ask `is_enough` about each axis alone and then about combinations, once for each setting.

    Last come two settings well below the answer, which show what a tighter budget would lose.
    `costs` holds the rough bytes of every setting, in the order of `grid`.
    """
    answers: dict[Setting, bool] = {}

    def ask(setting: Setting) -> bool:
        if setting not in answers:
            answers[setting] = is_enough(setting)
        return answers[setting]

    def best_cost() -> float:
        return min([original_cost, *(costs[each] for each, enough in answers.items() if enough)])

    top = list(costs)[-1]
    for axis in ("size", "colour", "quality"):
        bisect_left([each for each in costs if is_alone(each, axis, top)], True, key=ask)
    for _ in range(MOST_COMBINATIONS):
        limit = WORTH_A_TRIAL * best_cost()
        short = [each for each, enough in answers.items() if not enough]
        undecided = {
            setting: cost
            for setting, cost in costs.items()
            if cost < limit and not any(map(setting.is_within, short))
        }
        if not undecided:
            break
        ask(_most_telling(undecided))
    usual = [each for each in costs if (each.colour, each.quality) == (top.colour, _USUAL_QUALITY)]
    for budget in [share * best_cost() for share in _LOWER_BUDGETS]:
        if affordable := [each for each in usual if costs[each] <= budget]:
            ask(affordable[-1])


def is_alone(setting: Setting, axis: str, top: Setting) -> bool:
    """Whether `setting` differs from `top` on this axis, and on no other."""
    return setting != top and replace(setting, **{axis: getattr(top, axis)}) == top


def _most_telling(costs: Mapping[Setting, float]) -> Setting:
    """The setting that rules out many of the others whichever way its trial goes."""

    def ruled_out(setting: Setting) -> int:
        if_enough = sum(cost >= WORTH_A_TRIAL * costs[setting] for cost in costs.values())
        if_short = sum(other.is_within(setting) for other in costs)
        return if_enough * if_short

    return max(costs, key=ruled_out)
