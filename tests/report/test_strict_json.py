import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from infolens.core.notes import Note
from infolens.report.strict_json import json_text


def test_numpy_values_notes_and_missing_numbers():
    result = {
        "scalars": (np.int64(3), np.float32(0.5), np.bool_(True), np.str_("a"), Path("b")),
        "missing": [float("nan"), np.float32("inf"), np.float64("-inf"), None],
        np.int64(7): np.array([[1.0, np.nan]]),
        "column": pd.Series([1, 2]),
        "notes": [Note("skipped-file", "売上\udcff", "skipped\x1b")],
    }
    text = json_text(result)
    assert text.isascii()
    assert json.loads(text) == {
        "scalars": [3, 0.5, True, "a", "b"],
        "missing": [None] * 4,
        "7": [[1.0, None]],
        "column": [1, 2],
        "notes": [{"kind": "skipped-file", "subject": "売上\udcff", "message": "skipped\x1b"}],
    }


def test_an_unknown_type_is_not_passed_off_as_text():
    with pytest.raises(TypeError):
        json_text({"model": object()})
