"""Text: the headline on public sets, its cost, near copies, and a fine-tuned reference.

    python -m benchmarks.text DATA_FOLDER [headline|copies|shuffled|tuned] [SET]...

banking77, trec, agnews and waimai_zh were looked at while the method was made; goemotions was not.
"""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import infolens as il
from infolens.analysis.tables.labelled import label_table
from infolens.analysis.text.encoders import TextEncoders, encoders_of
from infolens.api.loading import load
from infolens.core.progress import silent
from infolens.kinds.text.copies import near_copies
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.models.text import TextTuning

ROWS = 2500
SETS = ("banking77", "trec", "agnews", "waimai_zh", "goemotions")
EDITS = (
    str.upper,
    str.title,
    lambda text: "".join(c for c in text if c.isalnum() or c.isspace()),
    "{}!!".format,
    "Hi, {}".format,
    "Hello team, {} Thanks!".format,
    "Quick one for you: {}".format,
    "{} Sent from my phone".format,
)


def headline(table: pd.DataFrame) -> str:
    """The default analysis. Its time includes embedding only where the cache lacks the texts."""
    start = time.process_time()
    result = json.loads(il.analyze(table, "label", progress=False).to_json())
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    alone = {
        f["name"]: f["alone"]["metrics"]["accuracy"] for f in result["features"] if "alone" in f
    }
    accuracy, bits = result["task"]["metrics"]["accuracy"], result["task"]["information"]
    warnings = [warning["kind"] for warning in result["warnings"]]
    return f"{accuracy} {bits:.3f} bits, {seconds:.0f} s, {peak / 1e6:.2f} GB {warnings} {alone}"


def shuffled(table: pd.DataFrame) -> str:
    return headline(table.assign(label=np.random.default_rng(0).permutation(table["label"])))


def copies(table: pd.DataFrame) -> str:
    """Any pair among the distinct texts of the untouched set counts as false."""
    texts = table["text"].astype(str).drop_duplicates().tolist()
    chosen = np.random.default_rng(0).choice(len(texts), 200, replace=False)
    planted = [EDITS[at % len(EDITS)](texts[row]) for at, row in enumerate(chosen)]
    codes = near_copies([*texts, *planted])
    found = np.mean(codes[chosen] == codes[len(texts) :])
    return (
        f"found {found:.1%}; paired {1 - len(set(near_copies(texts))) / len(texts):.2%} of others"
    )


def tuned(table: pd.DataFrame) -> str:
    """The default blend and fine-tuning for 3 epochs, on one fold."""
    data = TextEncoders(None, None, silent).given_to(label_table(load(table, target="label")), ())
    fold, found = data.folds(5, 0)[0], {}
    families = {
        "blend": Blend.suiting(data.target, data.columns, embedded=True),
        "fine-tuned": TextTuning(encoder=encoders_of(data.columns, 0)[0]),
    }
    for name, family in families.items():
        start = time.process_time()
        outputs = family.predict(data.columns, data.target, fold, Training())
        outputs = outputs.mean(axis=-1) if outputs.ndim == 3 else outputs
        accuracy = np.mean(outputs.argmax(axis=1) == data.target.values[fold.held_out])
        found[name] = f"{accuracy:.1%} in {time.process_time() - start:.0f} s"
    return str(found)


if __name__ == "__main__":
    folder, part, *names = sys.argv[1:]
    measure = {each.__name__: each for each in (headline, shuffled, copies, tuned)}[part]
    for name in names or SETS:
        rows = pd.read_csv(Path(folder) / "text" / f"{name}.csv.gz", nrows=ROWS)
        print(name, measure(rows), flush=True)
