"""Runs the R package praznik, the peer of the selection benchmarks, on a table of small codes."""

import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

ABSENT = "praznik is absent: install conda-forge's r-praznik and put its Rscript on PATH."

# The columns are factors before the clock starts, which is praznik's quickest input.
SCRIPT = """
library(praznik)
arguments <- commandArgs(TRUE)
sizes <- as.integer(arguments[2:5])
source <- file(arguments[1], "rb")
column <- function(...) {
  codes <- as.integer(readBin(source, "raw", sizes[1])) + 1L
  structure(codes, levels = as.character(seq_len(max(codes))), class = "factor")
}
y <- column()
X <- list2DF(setNames(lapply(seq_len(sizes[2]), column), paste0("x", seq_len(sizes[2]))))
for (method in arguments[-(1:5)]) {
  seconds <- Inf
  for (run in seq_len(sizes[4])) {
    clock <- system.time(result <- get(toupper(method))(X, y, sizes[3], threads = 1))
    seconds <- min(seconds, clock[1] + clock[2])
  }
  cat(method, seconds, result$selection - 1L, "\\n")
}
"""


@cache
def is_installed():
    probe = ["Rscript", "-e", "library(praznik)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def select(X, y, methods, count, repeats=1):
    """For each method, the least processor seconds of `repeats` runs and the chosen positions."""
    with TemporaryDirectory() as folder:
        script, data = Path(folder, "select.R"), Path(folder, "codes")
        script.write_text(SCRIPT)
        np.vstack([y, X.T], dtype=np.uint8, casting="unsafe").tofile(data)
        command = ["Rscript", script, data, *map(str, (*X.shape, count, repeats)), *methods]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = map(str.split, output.splitlines())
    return {name: (float(seconds), list(map(int, order))) for name, seconds, *order in lines}
