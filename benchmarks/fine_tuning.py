"""The reference for `pretrained.py` and `budget.py`: backbones with all their weights tuned.

It is plain PyTorch, and shares only the reading of the files with infolens. Each result is stored
by file name, so an interrupted run resumes, and the rows can be found again.
"""

import json
import math
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from transformers import AutoModel

from benchmarks.harness import data_file
from benchmarks.packaged_data import fashion
from infolens.kinds.image.loading import image_set_from_arrays, load_images

RESULTS = Path(__file__).parent / "results" / "fine-tuned"
DINO, RESNET = "facebook/dinov2-small", "microsoft/resnet-18"
SIDE, SAMPLE = 112, 1000
# For each backbone: its learning rate, and the least number of images that it is shown in all.
RECIPES = {DINO: (2e-5, 1800), RESNET: (3e-4, 2400)}
MEAN, STD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])

SETS = {
    "flowers": ("flowers.zip", {}),
    "headpose": (
        "headpose.zip",
        {"target": ["pan", "tilt"], "group": "person", "max_samples": SAMPLE},
    ),
    "faces": ("faces.zip", {"target": ["pose"], "group": "person"}),
    "groceries": ("groceries.zip", {"max_samples": SAMPLE}),
    "cifar10": ("cifar10.zip", {"max_samples": SAMPLE}),
    "fashion": (None, {"max_samples": SAMPLE}),
}
# On the colour photographs, a frozen DINOv2 is so far ahead that ResNet-18 is not tuned.
GREY_SETS = ("headpose", "faces")


class Recipe(NamedTuple):
    """How to train. Each image is moved by up to `shift` pixels each way whenever it is shown."""

    rate: float
    epochs: int
    batch: int = 16
    shift: int = 0


def load_set(name, **options):
    file, settings = SETS[name]
    if file is None:
        return image_set_from_arrays(*fashion(), **settings | options)
    return load_images(data_file(file), **settings | options)


def features(backbone, pixels):
    batch = (torch.as_tensor(pixels).expand(-1, -1, -1, 3) / 255 - MEAN) / STD
    return backbone(batch.movedim(-1, 1)).pooler_output.flatten(1)


@torch.no_grad()
def all_features(backbone, pixels):
    backbone.eval()
    return torch.cat([features(backbone, part) for part in torch.as_tensor(pixels).split(32)])


def linear_probe(inputs, labels):
    """Fine-tuning starts from a fitted head, which beats a random one (Kumar et al. 2022)."""
    model = Ridge(alpha=300) if labels.is_floating_point() else LogisticRegression(C=0.003)
    model.fit(inputs.numpy(), labels.numpy())
    weight = torch.atleast_2d(torch.as_tensor(model.coef_))  # For one number, Ridge gives a vector.
    head = torch.nn.Linear(*weight.shape[::-1])
    head.load_state_dict({"weight": weight, "bias": torch.as_tensor(model.intercept_)})
    return head


def shifted(pixels, most):
    """Each square image, moved at random. Its edge is repeated to fill the gap."""
    if not most:
        return pixels
    side = pixels.shape[1]
    padded = np.pad(pixels, ((0, 0), (most, most), (most, most), (0, 0)), mode="edge")
    corners = torch.randint(2 * most + 1, (len(pixels), 2)).tolist()
    return np.stack([padded[i, y : y + side, x : x + side] for i, (y, x) in enumerate(corners)])


def fine_tune(name, pixels, target, queries, recipe, seed=0):
    """Logits or numbers for `queries`, after AdamW on one cycle with no early stopping."""
    torch.manual_seed(seed)
    scale = target.scale()
    labels = torch.tensor(scale.standardise(target.values).astype("f") if scale else target.values)
    backbone = AutoModel.from_pretrained(name, use_safetensors=True)
    backbone.to(memory_format=torch.channels_last)
    head = linear_probe(all_features(backbone, pixels), labels)
    rate, epochs, batches = recipe.rate, recipe.epochs, math.ceil(len(pixels) / recipe.batch)
    parts = [{"params": backbone.parameters()}, {"params": head.parameters()}]
    optimiser = torch.optim.AdamW(parts, fused=True)
    cycle = torch.optim.lr_scheduler.OneCycleLR(optimiser, [rate, 1e-3], epochs * batches)
    loss = torch.nn.L1Loss() if labels.is_floating_point() else torch.nn.CrossEntropyLoss()
    backbone.train()
    for _ in range(epochs):
        for rows in torch.randperm(len(pixels)).tensor_split(batches):
            optimiser.zero_grad()
            batch = shifted(pixels[rows.numpy()], recipe.shift)
            loss(head(features(backbone, batch)), labels[rows]).backward()
            optimiser.step()
            cycle.step()
    outputs = head(all_features(backbone, queries)).detach().numpy()
    return scale.restore(outputs) if scale else outputs


def reference(set_name, name):
    """The training, validation and test files, and the answer for each held-out one."""
    path = RESULTS / f"{set_name}-{name.split('/')[1]}.json"
    if not path.exists():
        RESULTS.mkdir(exist_ok=True)
        path.write_text(json.dumps(_measure(set_name, name)) + "\n")
    return json.loads(path.read_text())


def references(set_name):
    names = (DINO, RESNET) if set_name in GREY_SETS else (DINO,)
    return {name: reference(set_name, name) for name in names}


def _measure(set_name, name):
    start = time.process_time()
    data = load_set(set_name, size=(SIDE, SIDE))
    split, files = data.split, np.array(data.files)
    held_out = np.concatenate([split.validation, split.test])
    rate, shown = RECIPES[name]
    recipe = Recipe(rate, epochs=max(3, round(shown / len(split.train))))
    taught = data.target.take(split.train)
    outputs = fine_tune(name, data.images[split.train], taught, data.images[held_out], recipe)
    if data.target.classes is None:
        answers = outputs.round(1)
    else:
        answers = np.array(data.target.classes)[outputs.argmax(axis=1)]
    return {
        "seconds": round(time.process_time() - start),
        **{part: files[getattr(split, part)].tolist() for part in ("train", "validation", "test")},
        "answers": answers.tolist(),
    }


if __name__ == "__main__":
    for set_name in SETS:
        for name, result in references(set_name).items():
            print(set_name, name, result["seconds"], "processor seconds", flush=True)
