"""The image audit on planted faults and on untouched sets, beside cleanvision and a hash.

Run as `python -m benchmarks.image_audit [PART]...`, where a part is copies, turns, look_alikes,
crops, entities, shortcuts, untouched, scale or cost. Times are processor seconds.
"""

import contextlib
import io
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.sparse.csgraph import connected_components

from benchmarks.harness import data_file, findings_of, print_table, timed
from benchmarks.image_faults import (
    COPIES,
    SHORTCUTS,
    TURNS,
    cropped,
    saved,
    scaled,
    surfaces,
    synthetic,
)
from infolens.analysis.checks.images.audit import audit_images
from infolens.analysis.images.modelling import ImageModelling, ImageOptions
from infolens.analysis.modelling import Run
from infolens.analysis.pipeline import find_split
from infolens.api.loading import load, load_image_set
from infolens.kinds.image.loading import load_images
from infolens.report.metrics import leading
from infolens.studies.ranking.problems import image_problem

SETS = {"flowers": (), "cifar10": (), "groceries": (), "faces": "pose", "headpose": "tilt"}
UNTOUCHED = {
    "faces": ["expression", "pose", "eyes", "person"],
    "headpose": ["pan", "tilt", "person"],
}
COPIES_OF_A_KIND = 20
HASH_BITS_APART = 8

clocked = partial(timed, clock=time.process_time)


def originals(name, count=None):
    """The stored bytes and the label of each image of a public set, or of a sample of it."""
    path = data_file(f"{name}.zip")
    source = load_images(
        path, target=SETS[name], task="classification", max_samples=count or 99
    ).source
    rows = source.sample if count else np.arange(len(source))
    stored = source.map(lambda original: original.data(), rows)
    return list(stored), [source.target.spelt(row) for row in rows]


def opened(data):
    return Image.open(io.BytesIO(data))


@contextlib.contextmanager
def folder_of(files, labels):
    """Class folders in which each file is named by its number."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (data, label) in enumerate(zip(files, labels, strict=True)):
            path = Path(folder, f"class {label}", f"{number}.{opened(data).format.lower()}")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
        yield Path(folder)


def audit_pairs(data, embeddings=None):
    issues = audit_images(data, embeddings)[1].issues
    return [(issue.example, issue.other) for issue in issues if issue.kind == "near-duplicates"]


def cleanvision_pairs(folder):
    from cleanvision import Imagelab

    kinds = {"near_duplicates": {}, "exact_duplicates": {}}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        lab = Imagelab(str(folder), verbose=False)
        lab.find_issues(kinds, n_jobs=1, verbose=False)
    return [(file, same[0]) for kind in kinds for same in lab.info[kind]["sets"] for file in same]


def hash_pairs(folder):
    import imagehash

    files = sorted(folder.glob("*/*"))
    bits = [imagehash.phash(Image.open(file)).hash for file in files]
    hashes = np.packbits(bits).view(np.uint64)
    close = np.bitwise_count(hashes[:, None] ^ hashes) <= HASH_BITS_APART
    return [(files[one], files[other]) for one, other in np.argwhere(np.triu(close, 1))]


def judged(pairs, files, sources):
    """Which planted copies were found, and the share of the originals paired with a stranger.

    `sources` holds the original of each planted copy. Originals with equal bytes are no strangers.
    """
    count, first = len(files) - len(sources), {}
    shown = np.array([first.setdefault(data, n) for n, data in enumerate(files[:count])])
    shown = np.concatenate([shown, shown[sources]])
    linked = np.zeros((len(files), len(files)), dtype=bool)
    for pair in pairs:
        linked[tuple(int(Path(file).stem) for file in pair)] = True
    linked |= linked.T
    same = shown[:, None] == shown
    group = connected_components(linked & same)[1]
    return group[count:] == group[sources], (linked & ~same)[:count].any(axis=1).mean()


def planted(name, edits, count=None):
    """A set with copies at its end, their kinds, and the original of each."""
    files, labels = originals(name, count)
    kinds = np.repeat(list(edits), COPIES_OF_A_KIND)
    sources = np.random.default_rng(4).permutation(len(files))[: len(kinds)]
    files += [edits[kind](opened(files[row])) for kind, row in zip(kinds, sources, strict=True)]
    return files, labels + [labels[row] for row in sources], kinds, sources


def copies():
    rows, missed = [], Counter()
    for name in SETS:
        files, labels, kinds, sources = planted(name, COPIES)
        row = [name, f"{len(files):,}"]
        with folder_of(files, labels) as folder:
            ours = partial(audit_pairs, load_images(folder, max_samples=500))
            for tool in (ours, partial(cleanvision_pairs, folder), partial(hash_pairs, folder)):
                seconds, pairs = clocked(tool)
                found, strangers = judged(pairs, files, sources)
                row.append(f"{found.mean():.1%} / {strangers:.2%} / {seconds:.1f} s")
                if tool is ours:
                    missed.update(f"{name}, {kind}" for kind in kinds[~found])
        rows.append(row)
    print_table(["set", "images", "infolens", "cleanvision", "perceptual hash"], rows)
    print("\nEach cell is copies found / unrelated images paired / time. Missed:", dict(missed))


def turns():
    rows = []
    for name in SETS:
        files, labels, _, sources = planted(name, TURNS, 600)
        with folder_of(files, labels) as folder:
            found, strangers = judged(audit_pairs(load_images(folder, size=16)), files, sources)
        rows.append([name, f"{found.mean():.1%}", f"{strangers:.2%}"])
    print_table(["set", "turned copies found", "unrelated paired"], rows)


def look_alikes():
    files = [saved(image, quality=90) for image in surfaces(300)]
    with folder_of(files, np.arange(len(files)) % 3) as folder:
        pairs = audit_pairs(load_images(folder))
    print(f"{len(pairs)} of {len(files)} blurred surfaces are called copies.")


def frozen_figure(name, target, group):
    """The split that `analyze` chooses, what choosing it costs, and frozen ResNet-18 on it."""
    data = load(data_file(f"{name}.zip"), target=target, group=group)
    modelling = ImageModelling(data, Run(), ImageOptions(backbones="microsoft/resnet-18"))
    modelling._trials.embeddings(["microsoft/resnet-18"])
    seconds, split = clocked(partial(find_split, data, modelling))
    problem = image_problem(modelling._data)
    (model,) = modelling._trials.frozen_models(problem, modelling.folds)
    metric, figure = leading(model.held_out.metrics)
    return (
        split.kind,
        seconds,
        f"{metric} {figure.value:.3g} ({figure.interval[0]:.3g} to {figure.interval[1]:.3g})",
    )


def entities():
    rows = []
    for name, targets in UNTOUCHED.items():
        for target in targets[:-1]:
            kind, seconds, figure = frozen_figure(name, target, None)
            others = [frozen_figure(name, target, group)[2] for group in ("person", "none")]
            rows.append([f"{name}, {target}", kind, f"{seconds:.1f}", figure, *others])
    print_table(["set", "split", "seconds", "default", "--group person", "--group none"], rows)


def crops():
    from infolens.backbones.backbone import load_backbone
    from infolens.backbones.embedding import embed

    backbone, rng, rows = load_backbone("facebook/dinov2-small"), np.random.default_rng(2), []
    edits = {
        kept: lambda image, kept=kept: saved(cropped(image, kept, rng), quality=85)
        for kept in (0.95, 0.85, 0.7)
    }
    for name in SETS:
        files, labels, kinds, sources = planted(name, edits, 200)
        with folder_of(files, labels) as folder:
            data = load_images(folder)
            embeddings = embed(backbone, data.source.map(lambda original: original.pixels()))
            pairs = audit_pairs(data, embeddings[:, : backbone.summary_features])
        found, strangers = judged(pairs, files, sources)
        rows.append([name, *(f"{found[kinds == k].mean():.0%}" for k in edits), f"{strangers:.2%}"])
    print_table(["set", *(f"{k:.0%} of each side" for k in edits), "unrelated paired"], rows)


def shortcuts():
    rng, named, strays = np.random.default_rng(5), {kind: [] for kind in SHORTCUTS}, 0
    for name in SETS:
        files, labels = originals(name, 1000 if name == "groceries" else 500)
        images = [opened(data).convert("RGB") for data in files]
        clean = [saved(image) for image in images]
        for kind, (fault, share, words) in SHORTCUTS.items():
            label = labels[rng.integers(len(labels))]
            own = rng.permutation(np.flatnonzero(np.array(labels) == label))
            files = list(clean)
            for row in own[: round(share * len(own))]:
                files[row] = fault(images[row])
            with folder_of(files, labels) as folder:
                warnings = audit_images(load_images(folder, size=16))[1].warnings
            found = [warning for warning in warnings if warning.kind == "shortcut"]
            subjects = (f"class {label}",)
            named[kind].append(any(words in w.message and w.subjects == subjects for w in found))
            strays += sum(warning.subjects != subjects for warning in found)
    rows = [[kind, *("yes" if hit else "no" for hit in hits)] for kind, hits in named.items()]
    print_table(["shortcut", *SETS], rows)
    hits = np.array(list(named.values()))
    print(f"\n{hits.sum()} of {hits.size} named; {strays} warnings named another class.")


def untouched():
    loaders = {name: partial(load_image_set, example=name) for name in ("lanes", "digits")}
    for name in SETS:
        for target in UNTOUCHED.get(name, [()]):
            loader = partial(load_images, data_file(f"{name}.zip"), target=target)
            loaders[f"{name} {target or ''}"] = loader
    for name, loader in loaders.items():
        print(name)
        for warning in audit_images(loader())[1].warnings:
            print(f"  {warning.kind}: {warning.message}", flush=True)


def scale():
    rows = []
    for count in (5_000, 50_000):
        images = list(synthetic(count - count // 50))
        sources = np.arange(count // 50)
        files = [saved(image) for image in (*images, *(scaled(images[n], 0.7) for n in sources))]
        with folder_of(files, np.arange(count) % 10) as folder:
            data = load_images(folder, max_samples=500)
            seconds, pairs = clocked(partial(audit_pairs, data))
        apart = [abs(int(Path(one).stem) - int(Path(other).stem)) for one, other in pairs]
        right = apart.count(len(images))
        rows.append(
            [f"{count:,}", f"{seconds:.1f}", f"{right / len(sources):.1%}", len(apart) - right]
        )
    print_table(["images", "seconds", "copies found", "wrong pairs"], rows)


def cost():
    """Against an analysis without backbones, which is the quickest that trains anything."""
    rows = []
    sources = {"flowers": {"data": data_file("flowers.zip")}}
    sources |= {name: {"data": None, "example": name} for name in ("lanes", "digits")}
    for name, source in sources.items():
        auditing, _ = clocked(partial(audit_images, load_image_set(**source)))
        whole, _ = clocked(partial(findings_of, **source, backbones="none"))
        rest = whole - auditing
        rows.append([name, f"{auditing:.1f}", f"{rest:.1f}", f"{auditing / rest:.0%}"])
    print_table(["set", "audit", "the rest of analyze", "added"], rows)


if __name__ == "__main__":
    every = copies, turns, look_alikes, crops, entities, shortcuts, untouched, scale, cost
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        parts[name]()
