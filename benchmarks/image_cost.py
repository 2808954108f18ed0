"""What `analyze` costs on 1,200 flowers with an empty cache, against a plain DINOv2 probe.

python -m benchmarks.image_cost

Each run has a process of its own, and its time includes the imports and the reading of the files.
"""

import os
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.harness import data_file, in_new_process, peak_bytes, print_table

SIDE = 112  # What infolens gives a backbone. At the usual 224, the probe costs four times as much.


def probe():
    """Logistic regression on float32 embeddings, in five folds."""
    import numpy as np
    import torch
    from PIL import Image
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score
    from transformers import AutoModel

    with zipfile.ZipFile(data_file("flowers.zip")) as archive:
        files = [name for name in archive.namelist() if name.endswith(".jpg")]
        images = [Image.open(archive.open(n)).convert("RGB").resize((SIDE, SIDE)) for n in files]
    pixels = (np.stack(images) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    model = AutoModel.from_pretrained("facebook/dinov2-small", dtype=torch.float32)
    with torch.inference_mode():
        batches = torch.tensor(pixels, dtype=torch.float32).movedim(-1, 1).split(16)
        embeddings = torch.cat([model(batch).pooler_output for batch in batches]).numpy()
    labels = [Path(name).parent.name for name in files]
    accuracy = cross_val_score(LogisticRegression(C=0.01), embeddings, labels).mean()
    return accuracy, time.process_time(), peak_bytes()


def analysis(families):
    """The whole analysis, with its page."""
    import infolens as il

    with tempfile.TemporaryDirectory() as folder:
        os.environ["INFOLENS_CACHE"] = folder
        result = il.analyze(data_file("flowers.zip"), families=families, progress=False)
        result.to_html(Path(folder, "flowers.html"))
    return result.metrics["accuracy"]["value"], time.process_time(), peak_bytes()


if __name__ == "__main__":
    runs = {
        "DINOv2-small probe": in_new_process(probe),
        "`analyze`": in_new_process(analysis, None),
        "`analyze --family frozen`": in_new_process(analysis, "frozen"),
    }
    unit = runs["DINOv2-small probe"][1]
    rows = (
        (name, f"{accuracy:.1%}", f"{seconds:.0f}", f"{seconds / unit:.2f}", f"{peak / 1e9:.2f}")
        for name, (accuracy, seconds, peak) in runs.items()
    )
    print_table(("run", "accuracy", "processor seconds", "times the probe", "peak GB"), rows)
