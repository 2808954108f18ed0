"""Install infolens as a user would, outside the checkout, then analyse and predict each kind.

A wheel and the repository's git URL, which gives the last commit, are each installed with no extra
and with all of them. Any arguments go to pip along with the extras, such as a build of PyTorch.
"""

import io
import json
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import soundfile
from PIL import Image

from benchmarks.harness import print_table

ROOT = Path(__file__).resolve().parents[1]
ANALYSES = {
    "table": ["table.csv", "--target", "sign"],
    "images": ["images", "--representation", "rgb", "--backbone", "none", "--effort", "quick"],
    "text": ["texts.csv", "--target", "sign", "--backbone", "none"],
    "sound": ["sounds", "--backbone", "none"],
    "signals": ["signals.npz", "--kind", "signal", "--effort", "quick"],
}


def run(*command, folder):
    """The output of a command that cannot see the checkout's sources, and downloads no model."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["HF_HUB_OFFLINE"] = "1"
    options = {"cwd": folder, "env": environment, "stdout": subprocess.PIPE, "text": True}
    return subprocess.run(list(map(str, command)), check=True, **options).stdout


def write_inputs(folder):
    """A set of each kind, whose labels hold one bit that is easy to learn."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "c"])
    table["sign"] = np.where(table["a"] > 0, "plus", "minus")
    table.to_csv(folder / "table.csv", index=False)
    words = rng.choice(["box", "lid", "van", "door", "note", "shop", "day", "bag"], (200, 6))
    texts = [" ".join(row) for row in np.column_stack([words, table["sign"]])]
    table[["sign"]].assign(text=texts).to_csv(folder / "texts.csv", index=False)
    fast = np.arange(120) % 2
    waves = np.sin(np.outer(0.4 + 0.6 * fast, np.arange(40)) + rng.uniform(0, 6, (120, 1)))
    np.savez(folder / "signals.npz", x=waves + rng.normal(0, 0.3, waves.shape), y=fast)
    for name, pitch in {"low": 300, "high": 900}.items():
        (folder / "sounds" / name).mkdir(parents=True)
        for number in range(60):
            tone = np.sin(2 * np.pi * rng.normal(pitch, 50) * np.arange(4000) / 8000)
            samples = 0.1 * (tone + rng.normal(size=len(tone)))
            soundfile.write(folder / "sounds" / name / f"{number}.wav", samples, 8000)
    for name, channel in {"red": 0, "blue": 2}.items():
        (folder / "images" / name).mkdir(parents=True)
        for number in range(60):
            pixels = rng.integers(0, 128, (8, 8, 3), dtype=np.uint8)
            pixels[..., channel] += 100
            Image.fromarray(pixels).save(folder / "images" / name / f"{number}.png")


def bits_found(programs, arguments, folder):
    """What the installed command finds. It must also write its page, and a model that predicts."""
    infolens, page, model = programs / "infolens", folder / "page.html", folder / "kept.model"
    for output in (page, model):
        output.unlink(missing_ok=True)
    outputs = ["--out", page, "--save-model", model, "--json"]
    report = run(infolens, "analyze", *arguments, *outputs, folder=folder)
    predictions = run(infolens, "predict", model, arguments[0], folder=folder)
    assert pd.read_csv(io.StringIO(predictions))["predicted"].nunique() == 2
    bits = json.loads(report)["task"]["information"]
    assert bits > 0.5, f"only {bits} bits were found in {arguments[0]}"
    # Labels this easy can look like a leak, whose page has no charts.
    has_leak = any(warning["kind"] == "leak" for warning in json.loads(report)["warnings"])
    assert ("</html>" if has_leak else "<svg") in page.read_text(encoding="utf-8")
    return f"{bits:.2f}"


def installations(folder, pip_arguments):
    """For each way to install, a row of what was found."""
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, folder=folder)
    (wheel,) = folder.glob("*.whl")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    all_extras = ",".join(name for name in project["optional-dependencies"] if name != "dev")
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    # Older versions of pip refuse a git URL that names no host.
    repository = ROOT.as_uri().replace("file://", "git+file://localhost")
    for extras in ("", f"[{all_extras}]"):  # The first must find no extra's packages there.
        for source, url in {"wheel": wheel.as_uri(), "git": repository}.items():
            wanted = [f"infolens{extras} @ {url}", *(pip_arguments if extras else [])]
            run(*pip, "install", "--no-compile", *wanted, folder=folder)
            found = [bits_found(programs, arguments, folder) for arguments in ANALYSES.values()]
            run(*pip, "uninstall", "--yes", "infolens", folder=folder)
            yield [source, extras.strip("[]") or "none", *found]


def main(*pip_arguments):
    with TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        header = ["source", "extras", *(f"{data}, bits" for data in ANALYSES)]
        print_table(header, installations(folder, pip_arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
