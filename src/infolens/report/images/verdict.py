"""The image analysis in plain words."""

from collections import defaultdict

from infolens.analysis.images.analysis import ImageFindings
from infolens.core.options import option
from infolens.report.diagnosis import more_data_advice
from infolens.report.document import Verdict
from infolens.report.text import interval, joined, number
from infolens.scoring.comparison import Ranking

_PROMISING_SHARE = 0.25


def image_verdict(findings: ImageFindings) -> Verdict:
    """What to feed each family, how learnable the task is, and why."""
    rankings = findings.comparison.rankings
    if not findings.learnable:
        return _unlearnt_verdict(findings)
    if findings.comparison.score == "omi":
        return _omi_verdict(findings)
    families = defaultdict(list)
    for family, ranking in rankings.items():
        verb = "keep" if ranking.recommended == ranking.baseline else "use"
        families[f"{verb} {ranking.recommended}"].append(family)
    headline = "; ".join(f"{advice} for {joined(names)}" for advice, names in families.items())
    sentences = [_learnability(findings), *map(_advice, rankings, rankings.values())]
    if any(ranking.gain for ranking in rankings.values()):
        sentences.append("A lead can shrink in full training, which infolens search measures.")
    if findings.diagnosis is not None:
        sentences.append(more_data_advice(findings.diagnosis.curve))
    return Verdict(f"{headline[0].upper()}{headline[1:]} models.", sentences)


def _unlearnt_verdict(findings: ImageFindings) -> Verdict:
    """A high score whose interval reaches zero shows too little evidence, not a hopeless task."""
    information, groups = findings.information, findings.held_out_groups
    if findings.share < _PROMISING_SHARE:
        sentences = [
            "No candidate predicts the held-out labels clearly better than guessing does.",
            "Check that the labels belong to the images. If they do, the task may need more "
            f"examples ({option('max_samples')}), more detail ({option('size')}) or longer "
            f"training ({option('effort')}).",
        ]
        return Verdict("Nothing learnable was found.", sentences, "caution")
    draws, remedy = "images", "Add images."
    if groups is not None:
        draws, remedy = "groups", f"Each of {groups:,} held-out groups is one draw. Add groups."
    doubt = (
        f"The best score is {number(information.value)} bits, but its interval "
        f"({interval(information.low, information.high)}) reaches zero, so it may be chance."
    )
    headline = f"There are too few {draws} to tell whether this is learnable."
    return Verdict(headline, [doubt, remedy], "caution")


def _learnability(findings: ImageFindings) -> str:
    information = findings.information
    amount = f"{number(information.value)} bits ({interval(information.low, information.high)})"
    if not findings.target.discrete:
        meaning = f"which cuts the mean error by {findings.share:.0%}"
    else:
        meaning = (
            f"{findings.share:.0%} of the {number(findings.target_entropy)} bits in the labels"
        )
    return (
        f"The task is learnable: after brief training, {findings.best_family} gets {amount} from "
        f"held-out images, {meaning}. Longer training and larger models can get more."
    )


def _advice(family: str, ranking: Ranking) -> str:
    best = ranking.best
    if best.information.low == 0:
        return f"{family}: even the best candidate, {best.name}, does not clearly beat guessing."
    if (gain := ranking.gain) is not None:
        margin = f"{number(gain.value)} bits ({interval(gain.low, gain.high)})"
        finding = f"{best.name} beats {ranking.baseline} by {margin}"
    elif ranking.baseline in (None, best.name):
        finding = f"{best.name} ranks first"
    elif ranking.baseline in best.tied_with:
        return f"{family}: {best.name} ranks first, but does not clearly beat {ranking.baseline}."
    else:
        return (
            f"{family}: {best.name} ranks first, but its lead over {ranking.baseline} is too small "
            "to count on in full training."
        )
    ties = f", and is tied with {joined(best.tied_with)}" if best.tied_with else ""
    return f"{family}: {finding}{ties}."


def _omi_verdict(findings: ImageFindings) -> Verdict:
    rankings = findings.comparison.rankings
    recommended = rankings[findings.best_family].recommended
    leaders = [f"{ranking.best.name} for {family}" for family, ranking in rankings.items()]
    sentences = [
        f"The task is learnable: a Gaussian model of the leading components finds "
        f"{number(findings.information.value)} bits.",
        f"OMI is highest with {joined(leaders)}. It is a weak guide to training, so confirm any "
        "change with usable information, which trains small networks.",
    ]
    return Verdict(f"Start with {recommended}: no network was trained.", sentences)
