"""A search's result in plain words."""

import math
from collections.abc import Iterator

from infolens.core.notes import counted
from infolens.core.options import command, on_command_line, option
from infolens.evaluation.metrics import Metric
from infolens.report.commands import command_line
from infolens.report.document import Answers, Code, Finding, Verdict
from infolens.report.images.ways import described
from infolens.report.metrics import against_blind, leading, leaves_doubt, metric_phrase
from infolens.report.study.tables import layers_text
from infolens.report.summary import WIDE_INTERVAL, interval_text, metric_summary
from infolens.report.text import number
from infolens.studies.search.losses import shown_loss
from infolens.studies.search.study.records import Trial
from infolens.studies.search.study.results import SearchResult

_FEW_TEST_ROWS = 100
_WIDE_LEAD = 0.1  # As a share of a blind guess's loss.


def best_metrics(search: SearchResult) -> dict[str, Metric]:
    """The best network's metrics on the test images."""
    return _metrics(search.winners[0].trial)


def _metrics(trial: Trial) -> dict[str, Metric]:
    """A winner always has them."""
    return {
        name: Metric(metric["value"], tuple(metric["interval"]), metric["blind"])
        for name, metric in (trial.metrics or {}).items()
    }


def study_verdict(search: SearchResult) -> Verdict:
    """How good the best network is, how far that can be trusted, and what to do with it."""
    best = search.winners[0].trial
    name, metric = leading(best_metrics(search))
    learnt = best.test_loss is not None and best.test_loss < search.guess_loss
    rival = _far_better_in_the_test(search)
    headline = f"The chosen network reaches {metric_phrase(name, metric)}."
    quality = (
        f"Of {counted(len(search.finished), 'network')}, the chosen one has "
        f"{metric_phrase(name, metric)} on images that it never saw. {against_blind(name, metric)}"
    )
    step = f"Predict with the saved model, or raise {option('trials')} to search on."
    values, doubts = {"Chosen network": metric.value}, list(_thin_evidence(search, metric))
    if rival is not None:
        headline = (
            f"The chosen network reaches {metric_phrase(name, metric)}, but the choice is in doubt."
        )
        other = _metrics(rival)[name]
        quality += (
            " It was the best on the validation images, which choose the network. On the test "
            f"images another one ({rival.family} on {rival.name}) has a far lower loss, and "
            f"{metric_phrase(name, other)}. So a model can probably get more."
        )
        step = f"Add images and search again, or run {command('analyze')}."
        values["Best in the test"] = other.value
        line = "The validation images are too few, or too unlike the test images, to choose well."
        doubts.append(Finding("doubt", "The choice", line))
    elif not learnt:
        headline = "Even the best network found is no better than ignoring the images."
        step = (
            f"Do not use this model. Run {command('analyze')} on the images, which tells whether "
            "they can be learnt at all."
        )
    answers = Answers(
        quality=quality,
        trust=_trust(search, doubtful=bool(doubts)),
        input=_network(search),
        next_step=step,
        command=_usage(search) if learnt and not rival else None,
        term=_what_a_loss_is(search),
    )
    scope = interval_text(name, metric, f"on {counted(search.test_rows, 'test image')}")
    scope += f" It is a {best.family} network on {best.name}, chosen by validation loss."
    return Verdict(
        headline,
        tone="finding" if learnt and not doubts else "caution",
        answers=answers,
        findings=[*doubts, *_split(search), *_limits()],
        summary=metric_summary(headline, scope, name, values | {"Baseline": metric.blind}),
    )


def _thin_evidence(search: SearchResult, metric: Metric) -> Iterator[Finding]:
    if search.test_rows < _FEW_TEST_ROWS:
        few = counted(search.test_rows, "test image")
        yield Finding("doubt", "Little evidence", f"The figure rests on only {few}.")
    elif leaves_doubt(metric):
        yield Finding("doubt", "Little evidence", WIDE_INTERVAL)


def _split(search: SearchResult) -> list[Finding]:
    told = {note.kind: note.message for note in search.notes}
    whole = ", in whole groups" * ("groups" in told)
    return [Finding("remark", "Split", f"{told['split']}{whole}.")] if "split" in told else []


def _limits() -> list[Finding]:
    analyze = command("analyze")
    return [
        Finding("remark", "Limit", f"All train from scratch. {analyze} tries pretrained networks."),
        Finding("remark", "Not checked", f"Shortcuts and wrong labels. {analyze} looks for them."),
    ]


def _far_better_in_the_test(search: SearchResult) -> Trial | None:
    """The winner with the lowest test loss, if it is far ahead of the chosen one and of guessing.

    It only casts doubt. If it were chosen in turn, its test figure would no longer be held out.
    """
    trials = [winner.trial for winner in search.winners]
    losses = [math.inf if trial.test_loss is None else trial.test_loss for trial in trials]
    lead = min(losses[0], search.guess_loss) - min(losses)
    return trials[losses.index(min(losses))] if lead > _WIDE_LEAD * search.guess_loss else None


def _trust(search: SearchResult, *, doubtful: bool) -> str:
    opening = "Yes, if the data is sound."
    if doubtful:
        opening = "Only with care: it is uncertain, and so is the order of the networks."
    return (
        f"{opening} It comes from {counted(search.test_rows, 'test image')}, which neither trained "
        "nor chose the network."
    )


def _network(search: SearchResult) -> str:
    winner = search.winners[0]
    trial = winner.trial
    return (
        f"The images as {described(trial.name)}, in a {trial.family} network. It has "
        f"{layers_text(winner.architecture)}, and a learning "
        f"rate of {trial.parameters['learning_rate']:.2g}."
    )


def _what_a_loss_is(search: SearchResult) -> str:
    if search.task == "regression":
        return (
            "The search ranks networks by their loss, which is their mean absolute error relative "
            "to that of the baseline. So 0 is perfect, and about 1 is useless."
        )
    return (
        "The search ranks networks by their loss: how many bits, or fair yes-or-no answers, they "
        "still lack about a label. So 0 is perfect, and the baseline lacks "
        f"{number(shown_loss(search.task, search.guess_loss))}."
    )


def _usage(search: SearchResult) -> Code:
    if on_command_line():
        predict = command_line("predict", {"data": search.folder})
        return Code(f"{predict} NEW_DATA --out predictions.csv")
    lines = [
        f"model = il.load_model({str(search.folder)!r})",
        "model.predict(images)  # an array, or a list of files",
    ]
    return Code("\n".join(lines))
