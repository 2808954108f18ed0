"""One function for the main job, whatever form the data has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from infolens.analysis.contents.modelling import ContentModelling
from infolens.analysis.contents.signals import SignalModelling
from infolens.analysis.images.modelling import ImageModelling, ImageOptions
from infolens.analysis.modelling import Modelling, Run
from infolens.analysis.pipeline import run_analysis
from infolens.analysis.split_table import split_table
from infolens.analysis.tables.modelling import TableModelling
from infolens.api.cluster import on_cluster
from infolens.api.file_columns import with_files
from infolens.api.loading import ReadingOptions, load
from infolens.api.long_tables import coverage_notes, whole_split
from infolens.api.new_examples import read_test
from infolens.api.output import CommandOutput, where_the_rest_is
from infolens.api.result import Analysis, output_of
from infolens.core.cluster.spreading import notes_on_cluster
from infolens.core.display import showing
from infolens.core.errors import InputError
from infolens.core.extras import installed
from infolens.core.files import PathOrText, guarding_inputs
from infolens.core.notes import Note
from infolens.core.options import given, option, refuse_options
from infolens.core.progress import Progress, announce
from infolens.core.threads import default_threads
from infolens.data.dataset import Dataset, noun_of
from infolens.data.new_examples import NewExamples, set_test_apart, unlabelled_pool
from infolens.data.tables.pixels import pixel_notes
from infolens.data.tables.writing import check_table_output, write_table
from infolens.kinds.image.kind import holds_images
from infolens.kinds.image.sizes import Size
from infolens.kinds.registry import KINDS, AskedKinds, read_kinds
from infolens.kinds.signal.sets import holds_signals
from infolens.report.images.models import early_figure
from infolens.studies.ranking.comparison import Score
from infolens.targets.reading import aimed_at

_THOROUGH_ROWS = 2_000_000


def analyze(
    data: Any = None,
    target: Any = None,
    *,
    test: Any = None,
    example: str | None = None,
    task: str | None = None,
    kinds: AskedKinds = None,
    metric: str | None = None,
    group: Any = None,
    time: str | None = None,
    drop: str | Sequence[str] = (),
    weight: str | None = None,
    together: Sequence[Any] = (),
    baseline: str | None = None,
    by: str | Sequence[str] = (),
    goal: float | None = None,
    max_samples: int | None = None,
    hard_examples: bool = False,
    to_label: bool = False,
    representations: Any = None,
    families: Any = None,
    backbones: Any = None,
    size: Size | None = None,
    score: Score | None = None,
    effort: str | None = None,
    device: str | None = None,
    scheduler: Any = None,
    labels: PathOrText | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    no_header: bool = False,
    transpose: bool = False,
    random_state: int = 0,
    progress: Progress | bool = True,
    _model_file: Path | None = None,
) -> Analysis:
    """Tell how good a model can get on labelled data, whether to trust that, and what to do next.

    Parameters
    ----------
    data : path, DataFrame or array of shape (n, height, width, channels)
        A table, whose cells may be texts or paths, or a set of images, texts, sounds or signals.
    target : str, list of str or array-like
        The label column, or several: several numbers, or columns of 0 and 1 for a multilabel
        target. For an array of images or signals, the labels themselves.
    test : path, DataFrame, array, or (inputs, labels), optional
        Further examples, with or without labels, which have no part in any choice. The report
        gives the model's metrics on them, or an estimate, and says how they differ.
    example : {"lanes", "digits", "breast-cancer", "diabetes"}, optional
        A built-in data set, in place of `data`.
    task : {"classification", "regression", "multilabel"}, optional
        Inferred from the labels by default. "multilabel" takes several target columns of 0 and 1.
    kinds : dict or str, optional
        How to read some columns, as in ``{"zip": "category"}``, or one kind for the whole input:
        "number", "category", "date", "duration", "tags", "text", "id", "image" or "audio". By
        default each column's cells decide. With "signal", each row of a table, or each array of
        shape (time,) or (time, channels), is one series.
    metric : str, optional
        The figure that leads, and that the model and its thresholds are chosen for: "accuracy",
        "balanced_accuracy", "auc", "average_precision", "f1" or "log_loss" for classes and labels,
        and "mae", "rmse", "r2" or "deviance" for numbers.
    group : str or array-like, optional
        A column, or for an array of images its values, whose rows stay on one side of every split.
        By default entities, such as patients, are found. "none" turns that off.
    time : str, optional
        A column of dates or numbers. Models then predict later rows from earlier ones. By default
        they do so where dates show drift. "none" turns that off.
    drop : str or list of str
        Columns that must not be used to predict.
    weight : str, optional
        A column that says how much each example counts.
    together : list of lists of str
        For a table, sets of columns that are kept or dropped as one.
    baseline : str, optional
        A column with the predictions or scores of a model in use, to compare with. It is no input.
    by : str or list of str
        Columns for each of whose levels the metrics are given. They may be among those dropped.
    goal : float, optional
        A value of the leading metric, for which the number of examples needed is estimated.
    max_samples : int, optional
        The size of the stratified sample: by default 4,000 files, or up to 20,000 rows. A table
        of over 20 million cells is first sampled to 200,000 rows, or to this many if that is more.
    hard_examples : bool
        Evaluate every image or sampled row out of fold. Images beyond the sample need a backbone.
    to_label : bool
        Order the unlabelled examples, of `test` or else of `data`, by the use of their labels.
    effort : {"minimal", "quick", "normal", "thorough"}, optional
        How much time to spend. For a table, "quick" and "minimal" give a first look, and "thorough"
        seeks the last percent on all the rows. For images it is as in `compare_representations`.
    representations, families, score, device : optional
        For images, as in `compare_representations`. By default dense, conv and resnet all run.
        ``families="frozen"`` runs the frozen backbones alone, which is fastest.
    backbones : str, path or list of them, optional
        For images, pretrained models by hub name or folder, or "none". ResNet-18 and DINOv2-small
        run by default, unless `families` or ``score="omi"`` is given. For columns of text, any
        encoders that transformers loads, in place of a MiniLM that suits their language. For
        sound, any audio encoder, in place of Whisper-tiny.
    size : int, (height, width) or "native", optional
        For images, the working size. An int limits the longer side, and the default is 64.
    scheduler : str or distributed.Client, optional
        A Dask scheduler's address, or a client of it. Its workers then decode the files, embed the
        images, texts and sounds, and read a Dask frame.
    labels : path, optional
        For a folder or zip of files, the table that labels them. By default it is looked for.
        For any data, a split file, whose groups and parts are then used.
    encoding, delimiter, decimal, sheet : str, optional
        How to read a table, where its content does not tell.
    no_header, transpose : bool
        Whether a table's file starts with data, and whether it has a variable in each row.
    random_state : int
        The seed of every random choice.
    progress : bool or callable
        Whether to show progress in a terminal or a notebook, or a function that is told of it.

    Returns
    -------
    Analysis
        With the `metrics`, the `warnings` and the trained `model`.
    """
    for_images = given(
        representations=representations,
        families=families,
        backbones=backbones,
        score=score,
        effort=effort,
        device=device,
        size=size,
    )
    for_tables = given(together=together if together is not None and len(together) else None)
    roles = given(target=target, task=task, group=group, time=time, weight=weight)
    roles |= given(drop=drop if drop is not None and len(drop) else None)
    roles |= given(baseline=baseline, by=by if by is not None and len(by) else None)
    declared = [
        f"{column}={kind}" if column else kind for column, kind in read_kinds(kinds).items()
    ]
    roles |= given(kinds=declared or None)
    reading = ReadingOptions(
        labels=labels,
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        sheet=sheet,
        no_header=no_header,
        transpose=transpose,
    )
    asked = given(data=data, example=example) | roles | for_tables | for_images | reading.chosen()
    asked |= given(metric=metric, max_samples=max_samples, random_state=random_state or None)
    # Only the command line knows beforehand where the model will be saved. The report names it.
    asked |= given(test=test, goal=goal, save_model=_model_file)
    with showing(progress) as tell, on_cluster(scheduler, device, tell):
        run = Run(max_samples, hard_examples, random_state, tell, goal)
        drawing: dict[str, Any] = {"max_samples": max_samples, "random_state": random_state}
        least_rows = max_samples or _THOROUGH_ROWS * (effort == "thorough")
        reload = partial(load, data, example=example, reading=reading, **roles, **drawing)
        loaded = reload(least_rows=least_rows, progress=tell)
        training, test_part = set_test_apart(with_files(loaded, data, reading))
        training = replace(training, target=aimed_at(training.labels, metric))
        if test is not None and test_part is not None:
            message = f"not used at all, since {option('test')} names another test set"
            training = training.noting(Note("test-part", "test part", message))
        new = test_part if test is None else read_test(test, training, reading, tell)
        pool = unlabelled_pool(training, new) if to_label else None
        training = training.noting(*coverage_notes(training, hard_examples, pool))
        if _model_file and families is None and holds_images(training) and not installed("torch"):
            # By default they would train no model. With conv, a note says how to get networks.
            asked["families"] = for_images["families"] = ["conv", "linear"]
        modelling = _modelling(training, new, run, for_images, for_tables)
        findings = run_analysis(training, modelling, new, pool)
        findings = replace(findings, notes=(*findings.notes, *notes_on_cluster()))
    split = partial(split_table, training, test_part, findings, random_state)
    if training.table is not None and training.scan is not None:
        split = partial(whole_split, training.table, reload, split, findings, random_state)
    return Analysis(findings, asked, progress, split, scheduler)


def _modelling(
    data: Dataset,
    test: NewExamples | None,
    run: Run,
    for_images: dict[str, Any],
    for_tables: dict[str, Any],
) -> Modelling:
    """Images alone have backbones and networks of their own. All else is modelled as columns."""
    if holds_images(data):
        refuse_options(for_tables, "images")
        options = ImageOptions(**for_images)
        return ImageModelling(data, run, options, lambda m: announce(run.progress, early_figure(m)))
    if "effort" in for_images:
        for_tables["effort"] = for_images.pop("effort")
    if for_images and (pixels := pixel_notes(data.inputs, data.name)):
        raise InputError(f"{pixels[0]}.")
    for_texts = {name: for_images[name] for name in ("backbones", "device") if name in for_images}
    subject = "a table" if data.table else f"{noun_of(next(iter(data.kinds.values())))}s"
    refuse_options([name for name in for_images if name not in for_texts], subject)
    for_tables = for_tables | for_texts
    if holds_signals(data):
        refuse_options(for_texts, "signals")
        return SignalModelling(data, run, **for_tables, n_jobs=default_threads())
    if data.contents:
        kinds = {column: KINDS[data.kinds[column]]() for column in data.contents}
        return ContentModelling(data, run, kinds, **for_tables, n_jobs=default_threads())
    return TableModelling(data, run, **for_tables, n_jobs=default_threads(), test=test)


def analyze_and_write(
    data: Path | None,
    *,
    out: Path | None,
    hard_examples: Path | None,
    issues: Path | None,
    save_model: Path | None,
    split: Path | None = None,
    to_label: Path | None = None,
    **options: Any,
) -> CommandOutput:
    """The work of `infolens analyze`: `analyze`, with its page, tables and model kept in files."""
    check_table_output(hard_examples, issues, split, to_label)
    if save_model is not None and options.get("score") == "omi" and not options.get("backbones"):
        raise InputError(
            f"No model is trained, so none is saved. Leave out {option('score', 'omi')}."
        )
    options |= {"hard_examples": hard_examples is not None, "to_label": to_label is not None}
    with guarding_inputs(out, hard_examples, issues, save_model, split, to_label):
        analysis = analyze(data, **options, _model_file=save_model)

    examples = None if analysis.examples is None else analysis.examples.drop(columns="row")
    written: list[Path] = []
    try:
        if out is not None:
            analysis.to_html(out)
            written.append(out)
        for path, table in [
            (hard_examples, examples),
            (issues, issues and analysis.issues.astype("string")),
            (split, split and analysis.split.astype("string")),
            (to_label, analysis.to_label),
        ]:
            if path is not None and table is not None:
                write_table(table, path)
                written.append(path)
        if save_model is not None:
            analysis.model.save(save_model)
            written.append(save_model)
    except (Exception, KeyboardInterrupt) as failure:
        return replace(output_of(analysis), written=written, failure=failure)
    return replace(output_of(analysis), written=written, closing=where_the_rest_is(out))
