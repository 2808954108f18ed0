"""Text: the headline on public sets, its cost, near copies, and a fine-tuned reference.

    python -m benchmarks.text headline|copies|shuffled|tuned [SET]...

banking77, trec, agnews and waimai_zh were looked at while the method was made; goemotions was not.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import infolens as il
from benchmarks.embedding_cost import with_cost
from benchmarks.harness import data_file, in_new_process
from infolens.analysis.text.encoders import FOR_ENGLISH, MULTILINGUAL
from infolens.kinds.text.copies import near_copies
from infolens.kinds.text.language import is_english

ROWS = 2500
EPOCHS = {"banking77": 4, "trec": 4, "agnews": 2, "waimai_zh": 2, "goemotions": 3}
TUNED = Path(__file__).parent / "results" / "text-fine-tuned.json"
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


def held_out_rows(table: pd.DataFrame) -> np.ndarray:
    """The fifth on which the reference is evaluated."""
    return np.random.default_rng(0).permutation(len(table))[: len(table) // 5]


def analysed(table: pd.DataFrame) -> str:
    analysis = il.analyze(table, "label", progress=False)
    result = json.loads(analysis.to_json())
    alone = {
        f["name"]: f["alone"]["metrics"]["accuracy"] for f in result["features"] if "alone" in f
    }
    accuracy, bits = result["task"]["metrics"]["accuracy"], result["task"]["information"]
    warnings = [warning["kind"] for warning in result["warnings"]]
    shared = analysis.examples[analysis.examples["row"].isin(held_out_rows(table))]
    right = np.mean(shared["label"] == shared["predicted"])
    return f"{accuracy} {bits:.3f} bits, {right:.1%} on the reference's rows {warnings} {alone}"


def headline(table: pd.DataFrame) -> str:
    """The default analysis, and its cost."""

    def embed():
        from infolens.backbones.cache import EmbeddingCache
        from infolens.backbones.text import load_text_encoder

        columns = [cells.astype(str).tolist() for _, cells in table.drop(columns="label").items()]
        encoder = load_text_encoder(FOR_ENGLISH if is_english(columns[0]) else MULTILINGUAL)
        vectors = [encoder.embed(texts, EmbeddingCache()) for texts in columns]
        return np.hstack(vectors), table["label"]

    return "; ".join(with_cost(embed, lambda: analysed(table)))


def shuffled(table: pd.DataFrame) -> str:
    return analysed(table.assign(label=np.random.default_rng(0).permutation(table["label"])))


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
    """The accuracy after each epoch. It takes minutes, so it is kept: delete the file to repeat."""
    from benchmarks.text_reference import accuracy_by_epoch

    name, known = table.attrs["name"], json.loads(TUNED.read_text()) if TUNED.exists() else {}
    if name not in known:
        known[name] = accuracy_by_epoch(table, held_out_rows(table), EPOCHS[name])
        TUNED.write_text(json.dumps(known, indent=1) + "\n")
    return ", ".join(f"{accuracy:.1%}" for accuracy in known[name])


def report(part: str, name: str) -> None:
    measure = {each.__name__: each for each in (headline, shuffled, copies, tuned)}[part]
    table = pd.read_csv(data_file(f"text/{name}.csv.gz"), nrows=ROWS)
    table.attrs["name"] = name
    print(name, measure(table), flush=True)


if __name__ == "__main__":
    asked, *names = sys.argv[1:]
    for each in names or EPOCHS:
        in_new_process(report, asked, each)
