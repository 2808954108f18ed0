"""`infolens analyze`: the main job."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags


@with_reading_flags()
def analyze(
    data: Annotated[
        Path | None,
        Argument(
            metavar="DATA",
            help="A table, or images, texts, sounds or signals in a folder, zip, .npz or Parquet.",
        ),
    ] = None,
    example: Annotated[
        str | None,
        Option(metavar="NAME", help="In place of DATA: lanes, digits, breast-cancer or diabetes."),
    ] = None,
    target: options.TargetColumns = None,
    test: Annotated[
        Path | None,
        Option(metavar="DATA", help="A test set, with or without labels. It has its own figure."),
    ] = None,
    task: options.TaskName = None,
    kind: options.Kinds = None,
    metric: Annotated[
        str | None,
        Option(metavar="NAME", help="The figure to lead with and aim at, such as f1, auc or rmse."),
    ] = None,
    group: options.Group = None,
    time: options.Time = None,
    drop: options.Drop = None,
    weight: options.Weight = None,
    together: options.Together = None,
    baseline: Annotated[
        str | None,
        Option(metavar="COL", help="The predictions or scores of your model, to compare with."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Give the metrics for each level of this column. Repeat it."),
    ] = None,
    goal: Annotated[
        float | None,
        Option(metavar="VALUE", help="Estimate how many examples this value of the metric needs."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report as one HTML page.")
    ] = None,
    as_json: options.Json = False,
    save_model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Refit the best model, and save it for infolens predict."),
    ] = None,
    hard_examples: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a table of every example's information, hardest first."),
    ] = None,
    issues: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a table of every copy, conflict and suspect label."),
    ] = None,
    split: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write every example's group and part. --labels reads it."),
    ] = None,
    to_label: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the unlabelled examples, the most useful first."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit with status 3 if there is a warning, as in a CI job.")
    ] = False,
    backbone: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FOLDER|none",
            help="A pretrained model, in place of ResNet-18 and DINOv2-small for images, "
            "MiniLM for text or Whisper-tiny for sound. Repeat it.",
        ),
    ] = None,
    representation: options.Representations = None,
    family: options.Families = None,
    size: options.WorkingSize = None,
    max_samples: options.MaxSamples = None,
    score: Annotated[
        Any,
        Option(
            parser=str,
            metavar="usable|omi",
            help="Rank by short training (the default), or by a rough score without PyTorch.",
        ),
    ] = None,
    effort: Annotated[
        str | None,
        Option(metavar="LEVEL", help="How much time to spend: minimal, quick, normal or thorough."),
    ] = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    **reading: Any,
) -> None:
    """Tell how good a model can get, and what to fix.

    The report also says whether that figure can be trusted, and which columns, which
    representation or which pretrained backbone a model should use. It warns of leakage, duplicates,
    shortcuts and drift, and cross-validates by group or by time where the data calls for that.

    Images are scored on a stratified sample of at most 4,000, with the longer side at most 64.
    Backbones run unless --family or --score omi is given.
    --family frozen runs the frozen backbones alone, which is fastest.
    --family also takes linear and tree. It and --representation take your own as module:function.

    Examples:
      infolens analyze --example lanes --out report.html
      infolens analyze photos/ --family conv --hard-examples hard.csv
      infolens analyze poses.zip --target pan --target tilt --group person
      infolens analyze customers.csv --target churned --save-model churn.model
    """
    from infolens.api.analyze import analyze_and_write
    from infolens.cli.console import print_output, progress_display
    from infolens.cli.imports import with_imports

    with progress_display() as progress:
        output = analyze_and_write(
            data,
            out=out,
            hard_examples=hard_examples,
            issues=issues,
            save_model=save_model,
            split=split,
            to_label=to_label,
            target=target,
            test=test,
            example=example,
            task=task,
            kinds=kind,
            metric=metric,
            group=group,
            time=time,
            drop=drop or (),
            weight=weight,
            baseline=baseline,
            by=by or (),
            goal=goal,
            together=options.column_sets(together),
            max_samples=max_samples,
            representations=with_imports(representation),
            families=with_imports(family),
            backbones=backbone or None,
            size=size,
            score=score,
            effort=effort,
            device=device,
            scheduler=scheduler,
            random_state=seed,
            progress=progress,
            **reading,
        )
    print_output(output, as_json)
    if strict and output.warned:
        raise Exit(3)
