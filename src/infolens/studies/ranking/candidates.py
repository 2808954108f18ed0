"""Whatever may be compared, in one form: built-in names, transformers, functions and arrays."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import issparse

from infolens.core.arrays import Array, off_device
from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note
from infolens.models.naming import UnusableError, by_name, first_line, raised
from infolens.representations.candidates import BASELINE, DEFAULT_CANDIDATES, usable_candidates
from infolens.representations.normalisation import NORMALISATIONS
from infolens.representations.pixels import Batches
from infolens.representations.transformer import fitted_batches
from infolens.studies.ranking.problems import Problem
from infolens.studies.ranking.vectors import VECTOR_MAPS, encoder_of

_LARGEST = 1e15  # Beyond this, sums of squares overflow single precision.

Candidate = Callable[[Problem], Batches]
"""Fits one form of the input on the training rows, and gives every row in that form."""


def resolve_candidates(wanted: Any, problem: Problem) -> tuple[dict[str, Candidate], list[Note]]:
    """The candidates in a list or a dict, or the default ones for the problem's inputs."""
    if wanted is None:
        wanted = DEFAULT_CANDIDATES if problem.has_images else tuple(VECTOR_MAPS)
    entries = by_name(wanted, "representation")
    built_in = {name: entry for name, entry in entries.items() if isinstance(entry, str)}
    arrays = [name for name, entry in entries.items() if _is_array(entry)]
    if problem.inputs is None and len(arrays) < len(entries):
        raise InputError("Without inputs, every representation must be an array of features.")
    notes: list[Note] = []
    if built_in and problem.has_images:
        usable, skipped = usable_candidates(list(built_in.values()), problem.inputs.shape[-1])
        entries = {n: e for n, e in entries.items() if n not in built_in or e in usable}
        notes += skipped
    elif built_in:
        notes += encoder_of(problem).notes
    if arrays:
        message = "centred and divided by one standard deviation"
        notes.append(Note("normalised", ", ".join(arrays), message))
    own = [name for name, entry in entries.items() if name not in (*built_in, *arrays)]
    if own and built_in and problem.has_images:
        message = (
            "used as it comes, while built-in candidates are centred and scaled, which helps a "
            f"network learn; {BASELINE}+raw is the pixels without that help"
        )
        notes.append(Note("not-normalised", ", ".join(own), message))
    return {name: _candidate(entry, problem) for name, entry in entries.items()}, notes


def built_in_names(wanted: Any) -> dict[str, str]:
    """For each built-in candidate among the `wanted`, its own name by the one that it goes by."""
    entries = by_name(DEFAULT_CANDIDATES if wanted is None else wanted, "representation")
    return {name: entry for name, entry in entries.items() if isinstance(entry, str)}


def kept_candidate(entry: Any, problem: Problem) -> str | Callable[[Array], Batches]:
    """A candidate for images that come later: a built-in name, or the user's own, fitted."""
    if isinstance(entry, str):
        return entry
    if _is_array(entry):
        raise InputError(
            "The best model learnt from your own array of features, which infolens cannot compute "
            "for new images. Give the function that computes them as the representation."
        )
    function = _fitted(entry, problem)[0] if _is_transformer(entry) else entry
    return lambda images: _checked(partial(_applied, function), replace(problem, inputs=images))


def _is_transformer(entry: Any) -> bool:
    return hasattr(entry, "fit") and hasattr(entry, "transform")


def _is_array(entry: Any) -> bool:
    return hasattr(entry, "shape") and not callable(entry)


def _candidate(entry: Any, problem: Problem) -> Candidate:
    if isinstance(entry, str) and problem.has_images:
        return lambda problem: fitted_batches(entry, problem.training_inputs(), problem.inputs)
    if isinstance(entry, str):
        check_choice("representation for a table", entry, VECTOR_MAPS)
        return partial(_checked, VECTOR_MAPS[entry])
    if _is_array(entry):
        return partial(_precomputed, entry)
    if _is_transformer(entry):
        return partial(_checked, lambda problem: _fitted(entry, problem)[1])
    if callable(entry):
        return partial(_checked, partial(_applied, entry))
    raise InputError(
        f"A {type(entry).__name__} cannot be a representation. Give a built-in name, a function, "
        "a scikit-learn transformer or an array of features."
    )


def _precomputed(features: Any, problem: Problem) -> Batches:
    """Embeddings come at any scale, so they get the built-in candidates' default normalisation."""
    rows = _checked(lambda _: features, problem)
    return rows.then(NORMALISATIONS[""](Batches(rows.images[problem.train])))


def _applied(function: Callable[[Any], Any], problem: Problem) -> Any:
    """It gets a copy, so that a function that works in place cannot change what the others see."""
    return function(problem.inputs.copy())


def _fitted(transformer: Any, problem: Problem) -> tuple[Callable[[Any], Any], Any]:
    """The function of a copy that is fitted on the training rows, and its result for all rows."""
    labels = problem.target.values[problem.train]
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels

    def fitted_on(form: Callable[[Any], Any]) -> tuple[Callable[[Any], Any], Any]:
        fitted = deepcopy(transformer).fit(form(problem.training_inputs()), labels)

        def transform(inputs: Any) -> Any:
            return fitted.transform(form(inputs))

        return transform, _applied(transform, problem)

    try:
        return fitted_on(lambda inputs: inputs)
    except ValueError as refusal:
        if not problem.has_images:
            raise
        # Many transformers, such as scikit-learn's own, take only rows of numbers.
        try:
            return fitted_on(lambda images: images.reshape(len(images), -1))
        except Exception as error:
            raise ValueError(f"{first_line(refusal)}; on flattened images: {error}") from error


def _checked(compute: Callable[[Problem], Any], problem: Problem) -> Batches:
    """Run code that may be the user's, and refuse what no model could take."""
    try:
        result = compute(problem)
        values = np.asarray(result.toarray() if issparse(result) else off_device(result))
        values = values.astype(np.float64) if values.dtype == object else values
    except Exception as error:
        raise raised(error) from error
    rows = len(problem.target if problem.inputs is None else problem.inputs)
    if values.shape[:1] != (rows,) or values.ndim > 4 or values.size == 0:
        raise UnusableError(
            f"it gave shape {values.shape}, where ({rows}, features) or "
            f"({rows}, height, width, channels) is needed"
        )
    if values.dtype.kind not in "biuf":
        raise UnusableError(f"it gave {values.dtype}, where real numbers are needed")
    if not np.isfinite(values).all():
        raise UnusableError("it gave NaN or infinite values")
    if (largest := max(-float(values.min()), float(values.max()))) > _LARGEST:
        raise UnusableError(f"it gave values as large as {largest:.0e}, which need scaling down")
    shape = values.shape[1:]
    if problem.has_images and shape[1:] == problem.inputs.shape[1:3] != shape[:2]:
        raise UnusableError(f"it gave shape {values.shape}, where the channels must come last")
    if values.ndim < 3 or values.dtype != np.uint8:  # Only images of bytes are pixels to scale.
        values = values.astype(np.float32, copy=False)
    sides = shape[:2] if len(shape) > 1 else ()
    return Batches(values.reshape(rows, *sides, -1))
