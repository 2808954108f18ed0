import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infolens.core.notes import Note
from infolens.report.text import harmless, interval, number, shortened, similar_notes


@given(st.text(st.characters(categories=["Cc", "Cs", "L"])))
def test_harmless_text_can_be_encoded_and_has_no_controls(text):
    shown = harmless(text).encode().decode()
    assert {c for c in shown if unicodedata.category(c) == "Cc"} <= {"\n", "\t"}
    assert harmless(shown) == shown


def test_every_script_is_left_as_it_is():
    text = "Größe 売上 می\u200cروم 👩\u200d🔬 a\\b"
    assert harmless(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("sensor_01", "sensor_01"), ("sensor_left_01", "sens…t_01"), ("売上高と利益", "売上…利益")],
)
def test_shortening_keeps_both_ends(text, expected):
    assert shortened(text, 9) == expected


def test_numbers():
    values = (1234.5, -0.001, -0.5, float("nan"), None, float("inf"))
    assert [number(value) for value in values] == ["1,234.50", "0.00", "-0.50", "–", "–", "∞"]
    assert interval(1, 2.25, decimals=3) == "1.000 to 2.250"


def test_notes_that_differ_only_in_figures_and_names_are_grouped():
    a, b = Note("copy", "a", "copies 'x' in 1,200 rows"), Note("copy", "b", "copies 'y' in 7 rows")
    other = Note("constant", "c", "is constant")
    assert similar_notes([a, other, b, a]) == [[a, b], [other]]
