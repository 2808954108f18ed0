import json
from pathlib import Path

import numpy as np
import pytest

import infolens as il

STORED = Path(__file__).parent / "format-1"


@pytest.mark.parametrize("name", ["lab", "zca+std", "dct-channels+minmax", "shuffle"])
def test_files_of_format_1_give_the_numbers_they_gave_when_written(name):
    with np.load(STORED / "expected.npz") as expected:
        representation = il.load_representation(STORED / f"{name}.npz")
        np.testing.assert_allclose(
            representation.transform(expected["images"]), expected[name], atol=1e-4
        )
        restored = representation.inverse_transform(expected[name])
        np.testing.assert_array_equal(restored, expected["images"])


def test_a_newer_format_is_refused(tmp_path):
    np.savez(tmp_path / "new.npz", header=json.dumps({"format": 2}))
    with pytest.raises(il.InputError, match=r"format 2.*Upgrade"):
        il.load_representation(tmp_path / "new.npz")


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    np.savez(tmp_path / "trap.npz", header=np.array([Trap()]))
    with pytest.raises(il.InputError, match="not a saved representation"):
        il.load_representation(tmp_path / "trap.npz")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("kept", [0, 10, 900])
def test_a_file_cut_short_is_refused(kept, tmp_path):
    (tmp_path / "cut.npz").write_bytes((STORED / "lab.npz").read_bytes()[:kept])
    with pytest.raises(il.InputError, match="damaged"):
        il.load_representation(tmp_path / "cut.npz")
