import numpy as np
import pytest

import infolens as il


def test_selected_columns_of_a_polars_frame_keep_their_types():
    polars = pytest.importorskip("polars")
    a, b = np.tile([0, 0, 1, 1], 20), np.tile([0, 1], 40)
    X = polars.DataFrame({"a": a / 2, "none": [1] * 80, "b": np.where(b, "u", "v")})
    selector = il.FeatureSelector(n_features=2).set_output(transform="polars")
    selected = selector.fit_transform(X, 2 * a + b)
    assert selected.schema == {"a": polars.Float64, "b": polars.String}
    assert selected.equals(X.select("a", "b"))
    assert selector.fit_transform(X.lazy(), 2 * a + b).equals(selected)
