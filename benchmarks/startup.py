"""How soon the command line answers, against importing scikit-learn's feature selection.

python -m benchmarks.startup
"""

import subprocess
import sys
from functools import partial

from benchmarks.harness import print_table, timed

PEER = "import sklearn.feature_selection"
STARTS = {
    PEER: ["-c", PEER],
    "infolens --help": ["-m", "infolens", "--help"],
    "import infolens": ["-c", "import infolens"],
}


def main():
    seconds = {}
    for name, arguments in STARTS.items():
        start = partial(
            subprocess.run, [sys.executable, *arguments], capture_output=True, check=True
        )
        seconds[name], _ = timed(start, repeats=5)
    print_table(
        ["new process", "seconds", "share of scikit-learn's"],
        [(f"`{name}`", f"{s:.3f}", f"{s / seconds[PEER]:.2f}") for name, s in seconds.items()],
    )


if __name__ == "__main__":
    main()
