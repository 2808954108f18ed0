import json
import math
from dataclasses import dataclass

import numpy as np
import pytest

from infolens.core.state import pack, stored, unpack


@stored("test-node")
@dataclass(frozen=True)
class Node:
    value: object
    child: object = None


def round_trip(value):
    arrays = {}
    return unpack(json.loads(json.dumps(pack(value, arrays), allow_nan=False)), arrays)


def test_plain_values_and_stored_classes_come_back_as_they_were():
    value = Node({1: "one", "type": (True, None, -math.inf, 2**70)}, Node(0.1))
    assert round_trip(value) == value


def test_arrays_keep_their_type():
    for array in np.arange(3, dtype=np.int8), np.array(["a", 1], object), np.array(["ab", "c"]):
        back = round_trip(array)
        assert (back.dtype, back.tolist()) == (array.dtype, array.tolist())


def test_only_stored_classes_are_written_or_built():
    with pytest.raises(TypeError, match="not plain data"):
        pack(Node(print), {})
    with pytest.raises(KeyError):
        unpack({"type": "os.system", "state": {"command": "true"}}, {})
