"""`infolens predict`: use a saved model on new data."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags


@with_reading_flags(without=("labels",))
def predict(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A file from --save-model, or a study's folder.")
    ],
    data: Annotated[
        Path,
        Argument(metavar="DATA", help="New examples, in any form that analyze reads."),
    ],
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="FILE",
            help="Write the predictions in the suffix's format. By default, CSV is printed.",
        ),
    ] = None,
    device: options.Device = None,
    **reading: Any,
) -> None:
    """Predict new examples with a saved model. They need no labels.

    The columns are example and predicted, and then p_CLASS for each class, or low and high, the
    ends of a 95% prediction interval.

    Examples:
      infolens predict churn.model new-customers.csv
      infolens predict flowers.model new-photos --out predictions.csv
    """
    from infolens.api import predict as api
    from infolens.api.loading import ReadingOptions
    from infolens.cli.console import print_notes, print_status, progress_display
    from infolens.report.text import harmless

    with progress_display() as progress:
        table, notes = api.predict(
            model,
            data,
            out=out,
            reading=ReadingOptions(**reading),
            device=device or "auto",
            progress=progress,
        )
    print_notes(notes)
    if out is not None:
        print_status(f"Wrote {out}")
    elif sys.stdout.isatty():
        sys.stdout.write(harmless(table.to_csv(index=False, lineterminator="\n")))
    else:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
