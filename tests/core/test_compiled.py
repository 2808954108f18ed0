"""Compiled loops work with no cache folder, and the wait for them is explained once."""

import numpy as np
from numba.core import caching

from infolens.core import compiled


def test_a_loop_compiles_where_nothing_is_writable_and_says_so_once(monkeypatch, caplog):
    def refuse(locator):
        raise PermissionError

    def double(values):
        values[0] *= 2

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    monkeypatch.setattr(compiled._Announcer, "cached", True)
    compiled._announce.cache_clear()
    double.__module__ = compiled.__name__
    loop = compiled.kernel()(double)
    for values in (np.array([3]), np.array([3.0])):
        loop(values)
        assert values[0] == 6
    assert caplog.text.count("is compiling") == 1
    assert "NUMBA_CACHE_DIR" in caplog.text
