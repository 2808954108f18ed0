import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

import infolens as il
from infolens.api.model_file import FORMAT
from tests.models.stored import FOLDER, houses, predictions
from tests.search.studies import pictures


@pytest.mark.parametrize("folder", sorted(FOLDER.parent.glob("format-*")), ids=lambda f: f.name)
def test_stored_models_predict_as_they_did(folder):
    found = predictions(folder)
    for name, expected in json.loads((folder / "predictions.json").read_text()).items():
        np.testing.assert_allclose(found[name], expected, rtol=1e-4, atol=1e-5)


def test_a_new_process_knows_every_stored_class_and_opens_a_tables_model_without_pytorch(tmp_path):
    houses(3).to_csv(tmp_path / "new.csv", index=False)
    script = (
        "import sys, infolens as il; "
        "print(il.load_model(sys.argv[1]).predict(sys.argv[2]).tolist()); "
        "from infolens.core.state import _CLASSES; print(*_CLASSES, sep='\\n'); "
        "assert 'torch' not in sys.modules or sys.platform == 'darwin'"  # for OpenMP's sake
    )
    command = [sys.executable, "-c", script, FOLDER / "table.model", tmp_path / "new.csv"]
    found, *known = subprocess.check_output(command, text=True).splitlines()
    expected = il.load_model(FOLDER / "table.model").predict(houses(3))
    assert json.loads(found) == pytest.approx(expected)
    sources = "".join(file.read_text("utf-8") for file in Path(il.__file__).parent.rglob("*.py"))
    assert set(known) == set(re.findall(r'^@stored\("(.+)"\)', sources, re.M))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_foreign_files_are_refused_and_never_unpickled(tmp_path):
    trap = Trap(tmp_path / "sprung")
    (tmp_path / "pickle").write_bytes(pickle.dumps(trap))
    joblib.dump(trap, tmp_path / "joblib")
    np.savez(tmp_path / "objects.npz", header=np.array([trap]))
    np.savez(tmp_path / "arrays.npz", images=np.zeros(3))
    np.save(tmp_path / "array.npy", np.zeros(3))
    header = {"format": FORMAT, "model": {"type": "os.system", "state": {}}}
    np.savez(tmp_path / "unknown.npz", header=json.dumps(header))
    houses(3).to_csv(tmp_path / "table.csv")
    (tmp_path / "empty").touch()
    il.make_representation("rgb").fit(pictures()[0]).save(tmp_path / "representation")
    for path in tmp_path.iterdir():
        with pytest.raises(il.InputError, match="is not a model saved by infolens"):
            il.load_model(path)
    assert not trap.path.exists()


def test_a_damaged_file_is_refused_or_still_predicts_alike(tmp_path):
    """Some of a zip's bytes, such as its dates, do not matter."""
    whole, images = (FOLDER / "images.model").read_bytes(), pictures(3, side=8)[0]
    expected, refused = il.load_model(FOLDER / "images.model").predict_proba(images), 0
    for at in range(0, len(whole), len(whole) // 25):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            (tmp_path / "model").write_bytes(content)
            try:
                found = il.load_model(tmp_path / "model").predict_proba(images)
            except il.InputError:
                refused += 1
            else:
                np.testing.assert_array_equal(found, expected)
    assert refused > 40


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "newer.npz", header=json.dumps({"format": FORMAT + 1, "model": None}))
    with pytest.raises(il.InputError, match="Upgrade infolens"):
        il.load_model(tmp_path / "newer.npz")
