"""Lines of Python that run as they are printed, and train the headline model again."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

import numpy as np

from infolens.analysis.images.findings import ImageFindings
from infolens.analysis.images.models import PretrainedModel, ScratchModel
from infolens.report.document import Code, Paragraph, Section
from infolens.report.metrics import leading

_LONGEST_LINE = 80
_OF_ARRAYS = "# `images` and `labels`, and any `groups`, are the arrays that you gave to analyze.\n"
_WITHOUT_FILES = ("target", "task", "group", "max_samples", "random_state", "size")
_SPLIT = "train, held_out = data.train, sorted([*data.validation, *data.test])"
_HELD_OUT = "new_images, truth = data.images[held_out], data.labels[held_out]"


class _Variable(str):
    """An argument that is written as it is, and not as a string."""

    def __repr__(self) -> str:
        return str(self)


def usage_sections(findings: ImageFindings) -> list[Section]:
    """The section with the lines. The user's own networks and functions cannot be printed."""
    if not findings.learnable or findings.loading is None:
        return []
    model, recommended = findings.model, findings.comparison.recommended(findings.best_family)
    height, width, _ = findings.shape
    steps, purposes = [], []
    if isinstance(model, PretrainedModel):
        height = width = model.side
    if model is not None and (arguments := _model_arguments(model, findings)):
        steps += [_fitting(arguments, findings), _scoring(model, findings)]
        purposes.append(
            f"These lines train the headline model ({model.name}) again, and score it on the same "
            "held-out images. The score can differ a little, since the report also calibrates the "
            "model's confidence."
        )
    if not isinstance(model, PretrainedModel) and recommended in findings.built_in:
        steps.append(_representing(findings.built_in[recommended], findings, recommended))
        purposes.append(
            f"The module called represent puts {recommended}, the advice for "
            f"{findings.best_family}, in front of your own network. It gives the same numbers as "
            "were scored here."
        )
    if not steps:
        return []
    code = "\n\n".join(
        ["import infolens as il", _loading(findings.loading, (height, width)), *steps]
    )
    return [Section("Use it", [Paragraph(" ".join(purposes)), Code(code)])]


def _loading(loading: Mapping[str, Any], size: tuple[int, int]) -> str:
    options = {name: _literal(value) for name, value in loading.items()} | {"size": size}
    data, example = options.pop("data", None), options.pop("example", None)
    if data is None:  # The options for reading files had no effect.
        options = {name: value for name, value in options.items() if name in _WITHOUT_FILES}
    comment = "# The images, labels and split of this report.\n"
    if example is not None:
        call = _call("data = il.load_example", [example], options)
    elif data is not None:
        call = _call("data = il.load_images", [data], options)
    else:
        arrays = {"target": _Variable("labels"), "group": _Variable("groups")}
        options |= {name: variable for name, variable in arrays.items() if name in options}
        comment, call = _OF_ARRAYS, _call("data = il.load_images", [_Variable("images")], options)
    return f"{comment}{call}\n{_SPLIT}"


def _literal(value: Any) -> Any:
    """A path or a NumPy number as the plain value that needs no import."""
    if isinstance(value, PathLike):
        return fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def _model_arguments(
    model: PretrainedModel | ScratchModel, findings: ImageFindings
) -> dict[str, Any]:
    """Those that tell `fit_image_model` which model to train, or none if it cannot."""
    if isinstance(model, ScratchModel):
        if model.candidate not in findings.built_in or model.family not in findings.architectures:
            return {}
        candidate = findings.built_in[model.candidate]
        return {"family": model.family, "representation": candidate, "effort": model.effort}
    arguments: dict[str, Any] = {"backbones": list(model.backbones)}
    if model.mode == "tuned":
        return arguments | {"tuned": True, "effort": model.tuning_effort}
    grouped = findings.held_out_groups is not None
    return arguments | ({"groups": _Variable("data.groups[train]")} if grouped else {})


def _fitting(arguments: dict[str, Any], findings: ImageFindings) -> str:
    arguments = arguments | {"task": findings.target.task}
    if findings.random_state:
        arguments["random_state"] = findings.random_state
    inputs = [_Variable("data.images[train]"), _Variable("data.labels[train]")]
    comment = (
        "# Give the model the pixels as they are loaded. It scales and normalises them itself."
    )
    return f"{comment}\n{_call('model = il.fit_image_model', inputs, arguments)}"


def _scoring(model: PretrainedModel | ScratchModel, findings: ImageFindings) -> str:
    name, _ = leading(model.held_out.metrics)
    if name == "mae":
        score = 'print("mean absolute error:", abs(model.predict(new_images) - truth).mean())'
    elif name == "accuracy":
        score = 'print("accuracy:", (model.predict(new_images) == truth).mean())'
    else:
        scores = "model.predict_proba(new_images)" + ("[:, 1]" if findings.target.classes else "")
        score = "from sklearn.metrics import roc_auc_score\n"
        score += f'print("AUC:", roc_auc_score(truth, {scores}))'
    return f"{_HELD_OUT}\n{score}"


def _representing(built_in: str, findings: ImageFindings, name: str) -> str:
    *sides, depth = findings.comparison.samples[name].shape
    return (
        "# For your own network. This module takes (n, channels, height, width) batches of\n"
        f"# uint8, or of floats with white at 1, and gives each image as {(depth, *sides)}.\n"
        f'representation = il.make_representation("{built_in}").fit(data.images[train])\n'
        "represent = representation.to_torch()"
    )


def _call(function: str, positional: list[Any], keywords: Mapping[str, Any]) -> str:
    """A call, on one line if it fits. `repr` keeps any name of the user's a harmless string."""
    arguments = [*map(repr, positional), *(f"{key}={value!r}" for key, value in keywords.items())]
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= _LONGEST_LINE:
        return line
    return "\n".join([f"{function}(", *(f"    {argument}," for argument in arguments), ")"])
