"""Commands that a reader can copy from a report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import PurePath
from typing import Any, NamedTuple

from pandas.api.types import is_list_like

from infolens.analysis.diagnosis import Diagnosis
from infolens.core.findings import Audit
from infolens.core.options import flag, on_command_line, shell_join
from infolens.report.document import Code, Document, Section
from infolens.selection.together import given_sets

SUSPECT_LABELS = "the suspect labels"
_MODEL = "best.model"
_LONGEST_LIST = 100


def command_line(command: str, options: Mapping[str, Any]) -> str:
    """An `infolens` command. The `options` go by their names in Python, and `data` is a path."""
    options = dict(options)
    words = ["infolens", command]
    if path := str(options.pop("data", "")):
        words.append(f"./{path}" if path.startswith("-") else path)
    if "together" in options:
        options["together"] = given_sets(options.get("together"))
    if is_list_like(options.get("size")):
        options["size"] = "x".join(map(str, options["size"]))
    for name, value in options.items():
        for each in value if is_list_like(value) else [value]:
            words += [flag(name)] if each is True else [flag(name), _argument(each)]
    return shell_join(words)


def analysis_again(options: Mapping[str, Any]) -> str:
    """What runs an analysis with these `options`, in the language that the user writes."""
    if on_command_line():
        return command_line("analyze", options)
    arguments = (f"{name}={_literal(value) or name}" for name, value in options.items())
    return f"analysis = il.analyze({', '.join(arguments).removeprefix('data=')})"


def free_name(name: str, options: Mapping[str, Any]) -> str:
    """The `name` for a command's output, changed if one of the inputs in `options` has it."""
    inputs = (options.get(each) for each in ("data", "test", "labels"))
    taken = {PurePath(each).name.lower() for each in inputs if isinstance(each, str | PathLike)}
    while name in taken:
        name = f"new-{name}"
    return name


def model_code(options: Mapping[str, Any], audit: Audit) -> Code:
    """How to keep the headline's model of an analysis with these `options`, and predict with it.

    It is never one that learnt from a fault which another run can avoid.
    """
    mended = remedies(audit, options)
    if not on_command_line():
        lines = [f'analysis.model.save("{_MODEL}")', "analysis.model.predict(new_data)"]
        if mended:
            lines.insert(0, analysis_again({**options, **mended}))
        return Code("\n".join(lines), "The result of `analyze` holds the model.")
    model = str(options.get("save_model", _MODEL))
    out = free_name("predictions.csv", options)
    predict = f"{command_line('predict', {'data': model})} NEW_DATA --out {out}"
    if "save_model" in options and not mended:
        return Code(predict, "The model was refitted and calibrated.")
    analyze = command_line("analyze", {**options, **mended, "save_model": model})
    caption = "This refits the model and calibrates it."
    if mended:
        caption = "This runs again with the warning's remedy, and saves that run's model."
    return Code(f"{analyze}\n{predict}", caption)


def model_step(options: Mapping[str, Any], audit: Audit) -> tuple[str, Code]:
    """The step from an analysis to predictions, starting in lower case, and its commands."""
    saved = "save_model" in options and not remedies(audit, options)
    step = "predict with the saved model." if saved else "save the model, and predict with it."
    return step, model_code(options, audit)


def with_commands(
    document: Document, audit: Audit, diagnosis: Diagnosis | None, options: Mapping[str, Any]
) -> Document:
    """Add the command for the next step, and the one that writes out every list in full.

    `options` are those of this analysis.
    """
    is_saved = "save_model" in options
    options = {name: value for name, value in options.items() if name != "save_model"}
    lists = _lists_in_files if on_command_line() else _lists_in_python
    whole, listing, files = lists(options, diagnosis is not None)
    document = replace(document, sections=[*document.sections, Section("The full lists", [whole])])
    if (answers := document.verdict.answers) is None:
        return document
    suspects = diagnosis is not None and diagnosis.suspects
    warned = {issue.kind for issue in audit.issues} & {warning.kind for warning in audit.warnings}
    if mended := remedies(audit, options):
        # It names no page, which could be the one that it stands in.
        answers = replace(answers, command=Code(analysis_again(options | mended)))
    elif (suspects or warned) and not audit.undermining:
        later = answers.next_step[0].lower() + answers.next_step[1:]
        issues = f"{files['issues']}, which the first command writes" if files else "`issues`"
        step = f"First check {issues}. Then {later}"
        if suspects:
            step = answers.next_step.replace(SUSPECT_LABELS, f"{SUSPECT_LABELS} in {issues}")
        if answers.command and files and not is_saved:  # One run writes the lists and the model.
            listing = model_code({**options, **files}, audit).text
        elif answers.command:
            listing += f"\n{answers.command.text}"
        answers = replace(answers, next_step=step, command=Code(listing))
    return replace(document, verdict=replace(document.verdict, answers=answers))


class _Lists(NamedTuple):
    """What gives the `whole` of every list, and a shorter `listing` that writes these `files`."""

    whole: Code
    listing: str
    files: Mapping[str, str]


def _lists_in_files(options: Mapping[str, Any], has_examples: bool) -> _Lists:
    issues, hard, result = (
        free_name(name, options) for name in ("issues.csv", "hard.csv", "result.json")
    )
    files = {"issues": issues} | ({"hard_examples": hard} if has_examples else {})
    ranking = f" {hard} has every example, hardest first." * has_examples
    caption = (
        f"This command repeats the analysis. {issues} then has every copy, conflict and suspect "
        f"label.{ranking} {result} is the JSON result, which has every figure."
    )
    whole = command_line("analyze", {**options, **files, "json": True})
    listing = command_line("analyze", {**options, "issues": issues})
    return _Lists(Code(f"{whole} > {result}", caption), listing, {"issues": issues})


def _lists_in_python(options: Mapping[str, Any], has_examples: bool) -> _Lists:
    lines = ["analysis.issues  # every copy, conflict and suspect label"]
    if has_examples:
        lines.append("analysis.examples  # the examples that were evaluated, hardest first")
    lines.append(f'analysis.to_json("{free_name("result.json", options)}")  # the JSON result')
    return _Lists(Code("\n".join(lines), "The result of `analyze` holds them."), lines[0], {})


def remedies(audit: Audit, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that drop leaking columns, and keep entities whole."""
    mended: dict[str, Any] = {}
    if leaks := audit.blamed("leak"):
        mended["drop"] = also_dropping(options, leaks)
        sets = given_sets(options.get("together"))
        if any(name in leaks for each in sets for name in each):
            rest = ([name for name in each if name not in leaks] for each in sets)
            mended["together"] = [each for each in rest if len(each) > 1]
    if entities := audit.blamed("repeated-entities"):  # The choice of the split let these pass.
        mended["group"] = entities[0]
    return mended


def also_dropping(options: Mapping[str, Any], names: Iterable[str]) -> list[Any]:
    """The option `drop`, which may be a single column, with these `names` too."""
    dropped = options.get("drop", [])
    dropped = dropped if is_list_like(dropped) else [dropped]
    return list(dict.fromkeys([*dropped, *names]))


def _literal(value: Any) -> str:
    """The `value` as Python code, or "" for an array or the like, which only a name can give."""
    if isinstance(value, list | tuple):
        items = list(map(_literal, value))
        return f"[{', '.join(items)}]" if all(items) and len(items) <= _LONGEST_LIST else ""
    if isinstance(value, str | PathLike):
        return repr(str(value))
    return str(value) if isinstance(value, int | float) else ""


def _argument(value: Any) -> str:
    """A set of columns is written as one line of a CSV file."""
    if not is_list_like(value):
        return str(value)
    quoted = ('"{}"'.format(n.replace('"', '""')) if {",", '"'} & set(n) else n for n in value)
    return ",".join(quoted)
