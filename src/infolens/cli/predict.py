"""`infolens predict`: use a saved model on new data."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option

from infolens.cli import options
from infolens.cli.reading import with_reading_flags

_PRINTED_AT_ONCE = 2**20  # characters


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
    scheduler: options.Scheduler = None,
    **reading: Any,
) -> None:
    """Predict new examples with a saved model. They need no labels.

    The columns are example and predicted, and then p_CLASS for each class, or low and high, the
    ends of a 95% prediction interval. A table's ID columns follow. CSV and Parquet tables are
    streamed, so they may be larger than memory.

    Examples:
      infolens predict churn.model new-customers.csv
      infolens predict flowers.model new-photos --out predictions.csv
    """
    from infolens.api import predict as api
    from infolens.api.loading import ReadingOptions
    from infolens.cli.console import print_notes, print_status, progress_display

    # What is printed is finished in a file first, so that a failure prints no half of it.
    with TemporaryDirectory() as folder:
        path = out or Path(folder, "predictions.csv")
        with progress_display() as progress:
            notes = api.predict(
                model,
                data,
                path,
                reading=ReadingOptions(**reading),
                device=device or "auto",
                scheduler=scheduler,
                progress=progress,
            )
        print_notes(notes)
        if out is None:
            _print_file(path)
        else:
            print_status(f"Wrote {out}")


def _print_file(path: Path) -> None:
    from infolens.report.text import harmless

    shown = harmless if sys.stdout.isatty() else str
    with path.open(encoding="utf-8", newline="") as file:
        while lines := file.readlines(_PRINTED_AT_ONCE):
            sys.stdout.write(shown("".join(lines).replace(os.linesep, "\n")))
