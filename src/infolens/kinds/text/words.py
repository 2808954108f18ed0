"""The words of a text, in any script."""

import re
import unicodedata
from functools import cache

LONGEST_TEXT = 20_000
"""How many of a text's characters are read."""

# These scripts put no spaces between words. A character of Chinese or Japanese stands for a word,
# and so does each run of three letters of Thai, Lao, Tibetan, Burmese or Khmer.
_IDEOGRAPHS = "\u3040-\u30ff\u4e00-\u9fff"
_UNSPACED_LETTERS = "\u0e00-\u109f\u1780-\u17ff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED_LETTERS}]+")
_RUN = 3
_SIGNS = "$£€¥%!?@#"


def words_of(text: str) -> list[str]:
    """Its words, numbers and telling signs, in lower case."""
    text = text[:LONGEST_TEXT].lower()
    runs = _UNSPACED_RUN.findall(text)
    pieces = [run[at : at + _RUN] for run in runs for at in range(max(len(run) - _RUN, 0) + 1)]
    return _word().findall(_UNSPACED_RUN.sub(" ", text) if runs else text) + pieces


def bare_words(text: str) -> list[str]:
    """Its words and numbers, without any sign."""
    return [word for word in _word().findall(text[:LONGEST_TEXT]) if word not in _SIGNS]


def spoken_words(text: str) -> list[str]:
    """The words that are no codes or numbers, as they are written. They serve for counting."""
    return _spoken_word().findall(text[:LONGEST_TEXT])


@cache
def _word() -> re.Pattern[str]:
    return re.compile(rf"[{_IDEOGRAPHS}]|(?:[^\W{_IDEOGRAPHS}]|[{_marks()}])+|[{_SIGNS}]")


@cache
def _spoken_word() -> re.Pattern[str]:
    spaced = rf"(?<!\S)(?:[^\W\d_]|[{_marks()}]){{2,}}(?=[\s.,;:!?'\u2019\u0964\u060c]|$)"
    return re.compile(rf"[{_IDEOGRAPHS}]{{1,2}}|[{_UNSPACED_LETTERS}]{{4,5}}|{spaced}")


@cache
def _marks() -> str:
    """Vowel signs and accents, which are much of a word in Hindi and no letters to `re`."""
    characters = map(chr, range(0x300, 0x2000))
    return "".join(c for c in characters if unicodedata.category(c).startswith("M"))
