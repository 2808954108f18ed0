"""Sound and mixed rows: accuracy on new sources, planted shortcuts and copies, and photographs.

Run ``python -m benchmarks.sound [accuracy] [shuffled] [shortcuts] [copies] [houses]``.
"""

import io
import json
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import resample_poly

import infolens as il
from benchmarks.embedding_cost import with_cost
from benchmarks.harness import data_file, in_new_process
from infolens.analysis.checks.shortcuts import shortcut_warnings
from infolens.api.loading import load
from infolens.data.sampling import sample_rows
from infolens.kinds.audio.kind import Audio

SOURCES = {"fsdd": "speaker", "esc10": "source_clip"}
CLIPS = 900


def encoded(samples, rate, form="WAV", **options):
    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), rate, format=form, **options)
    return file.getvalue()


def silence(seconds, rate):
    return np.zeros(int(seconds * rate))


RNG = np.random.default_rng(0)
PLANTED = {
    "stored at half the rate": lambda x, rate: (resample_poly(x, 1, 2), rate // 2),
    "resampled down and up": lambda x, rate: (resample_poly(resample_poly(x, 1, 2), 2, 1), rate),
    "0.1 s of silence first": lambda x, rate: (np.r_[silence(0.1, rate), x], rate),
    "0.1 s of silence last": lambda x, rate: (np.r_[x, silence(0.1, rate)], rate),
    "random silence first": lambda x, r: (np.r_[silence(RNG.uniform(0.05, 0.5), r), x], r),
    "normalised": lambda x, rate: (0.9 * x / abs(x).max(), rate),
}
COPIED = {
    "MP3": lambda x, rate: encoded(x, rate, "MP3"),
    "poor MP3": lambda x, rate: encoded(x, rate, "MP3", compression_level=0.9),
    "OGG": lambda x, rate: encoded(x, rate, "OGG"),
    "FLAC at 1.5 times the rate": lambda x, r: encoded(resample_poly(x, 3, 2), r * 3 // 2, "FLAC"),
    "softer, padded MP3": lambda x, r: encoded(np.r_[silence(0.2137, r), x / 2], r, "MP3"),
}


def clips(name):
    """A sample of a set, and its files' bytes."""
    data = load(data_file(f"audio/{name}.zip"), target="label", group=SOURCES[name])
    data = data.take(sample_rows(data.labels, CLIPS))
    return data, [read() for read in data.contents["audio"](data.rows)]


def described(content):
    return Audio().describe(Audio().open(content))


def report(title, data, **options):
    start = time.process_time()
    result = json.loads(il.analyze(data, progress=False, **options).to_json())
    task = result["task"]
    metric, figure = next(iter(task["metrics"].items()))
    print(
        f"{title}: {metric} {figure['value']:.3f}, {task['information']:.2f} bits, "
        f"split {task['split']}, {time.process_time() - start:.0f} s, "
        f"warnings {[each['kind'] for each in result['warnings']]}"
    )
    for each in result["representations"] or ():
        print(f"  {each['column']}, {each['name']}: {each['metrics'][metric]['value']:.3f}")
    return result


def embedded(archive):
    from infolens.backbones.audio import embed_clips, load_audio_backbone
    from infolens.backbones.cache import EmbeddingCache

    data, backbone = load(archive, target="label"), load_audio_backbone(*Audio.default_backbones)
    heard = [Audio().open(read()).samples for read in data.contents["audio"](data.rows)]
    return embed_clips(backbone, heard, EmbeddingCache()), data.labels.values


def default_run(name):
    archive = data_file(f"audio/{name}.zip")
    _, cost = with_cost(lambda: embedded(archive), lambda: report(name, archive, target="label"))
    print(f"  {cost}", flush=True)


def accuracy():
    """No group is given: the analysis has to find the speakers and the source clips."""
    for name in SOURCES:
        in_new_process(default_run, name)


def shuffled():
    archive = data_file("audio/esc10.zip")
    labels = pd.read_csv(io.BytesIO(zipfile.ZipFile(archive).read("labels.csv"))).iloc[:, :2]
    labels["label"] = RNG.permutation(labels["label"])
    with tempfile.TemporaryDirectory() as folder:
        labels.to_csv(path := Path(folder, "shuffled.csv"), index=False)
        report("esc10 with shuffled labels", archive, labels=path)


def shortcuts():
    """Each fault is planted in the first class. All clips are WAV, so no codec gives it away."""
    for name in SOURCES:
        data, files = clips(name)
        groups, chosen = pd.factorize(data.groups)[0], data.labels.values == 0

        def warned(descriptions, target=data.labels, groups=groups):
            found = shortcut_warnings(Audio.cues, descriptions, "clip", target, groups, 0)
            return [f"{w.message.partition(' alone')[0][4:]} {w.subjects}" for w in found]

        untouched = list(map(described, files))
        print(f"{name}, untouched: {warned(untouched)}; ungrouped {warned(untouched, groups=None)}")
        sounds = [soundfile.read(io.BytesIO(file)) for file in files]
        plain = [described(encoded(*sound)) for sound in sounds]
        for fault, plant in PLANTED.items():
            mixed = [
                described(encoded(*plant(*sound))) if planted else description
                for sound, description, planted in zip(sounds, plain, chosen, strict=True)
            ]
            print(f"  {fault}: {warned(mixed)}")


def copies(count=40):
    for name in SOURCES:
        data, files = clips(name)
        originals = list(map(described, files))
        pairs = Audio().copies(originals)
        related = (data.groups[pairs[:, 0]] == data.groups[pairs[:, 1]]).sum()
        print(f"{name}, untouched: {len(pairs)} pairs, {related} of them from one source")
        rows = RNG.choice(len(files), count, replace=False).tolist()
        for change, copy in COPIED.items():
            made = [described(copy(*soundfile.read(io.BytesIO(files[row])))) for row in rows]
            found = set(map(tuple, Audio().copies([*originals, *made]).tolist()))
            hits = sum((row, len(files) + at) in found for at, row in enumerate(rows))
            print(f"  {change}: {hits} of {count}")


def houses():
    table = {"sheet": "houses.csv", "target": "price"}
    photographs = ["frontal_photo", "kitchen_photo"]
    report("columns", data_file("houses.zip"), **table, drop=photographs)
    others = ["bedrooms", "bathrooms", "area", "zipcode"]
    report("photographs", data_file("houses.zip"), **table, drop=others)
    both = report("both", data_file("houses.zip"), **table)
    print({feature["name"]: feature["verdict"] for feature in both["features"]})
    for each in both["additions"]:
        low, high = each["interval"]
        print(f"  {each['columns']}: {each['information']:+.2f} bits, {low:+.2f} to {high:+.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, shuffled, shortcuts, copies, houses)}
    for asked in sys.argv[1:] or parts:
        parts[asked]()
