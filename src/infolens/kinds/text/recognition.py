"""Telling free text from names, addresses and codes."""

import re

import numpy as np
import pandas as pd

from infolens.kinds.text.words import spoken_words

_FEWEST_TEXTS, _FEWEST_TITLES = 20, 50  # Fewer distinct ones are categories.
_GLANCE = 200
# The mean number of words. A person's name has two or three, and begins each with a capital.
_WORDS_IN_A_PHRASE = 2.5
_WORDS_IN_A_TITLE = 2.75
_WORDS_IN_A_SENTENCE = 6
_FEWEST_WORDS = 1.75  # where the column's name says that it holds titles

_PERSON = re.compile(
    r"\b(?:mrs?|ms|miss|master|dr|prof|jr|sr)\b\.?(?:\s|$)|(?:^|\s)[^\W\d]\.\s|^[^\s,]+, [^\W\d]",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"^\d+\w?,? [^\W\d]|\b(?:st|street|ave|avenue|rd|road|lane|blvd|drive|apt|suite|box)\b.*\d"
    r"|\d.*\b(?:st|street|ave|avenue|rd|road|lane|blvd)\b|\b\d{5}\b|\d[号室]",
    re.IGNORECASE,
)
_OF_THINGS = re.compile("product|item|title|descr|headline|subject|query|text", re.IGNORECASE)
_OF_PEOPLE = re.compile("name|author|customer|patient|owner|address|street", re.IGNORECASE)


def is_free_text(cells: pd.Series) -> bool:
    """Whether distinct `cells` are sentences, phrases, or short titles such as a product's."""
    if len(cells) < _FEWEST_TEXTS:
        return False
    glance = [str(cell) for cell in cells.iloc[:: len(cells) // _GLANCE + 1].tolist()]
    words = [word for text in glance for word in spoken_words(text)]
    length = len(words) / len(glance)
    if sum(word.islower() for word in words) > len(words) / 2 and length >= _WORDS_IN_A_PHRASE:
        return True
    if length >= 2 * _WORDS_IN_A_SENTENCE:
        return True
    if _OF_THINGS.search(name := str(cells.name)):
        is_title = len(cells) >= _FEWEST_TITLES and length >= _FEWEST_WORDS
        return is_title or length >= _WORDS_IN_A_SENTENCE
    if any(
        np.mean([bool(p.search(text[:200])) for text in glance]) > 0.5 for p in (_PERSON, _ADDRESS)
    ):
        return False
    may_be_titles = len(cells) >= _FEWEST_TITLES and not _OF_PEOPLE.search(name)
    return length >= (_WORDS_IN_A_TITLE if may_be_titles else _WORDS_IN_A_SENTENCE)
