"""Whether texts are in English, which decides the encoder that reads them."""

import re
from collections.abc import Sequence

import numpy as np

# The commonest English words that are not common in another language as well.
_ENGLISH = re.compile(
    r"\b(?:the|and|your?|my|its?|for|this|that|with|what|how|who|why|where|when|which|not|have|has"
    r"|are|be|been|of|at|from|by|they|she|his|but|can|would|there|about)\b",
    re.IGNORECASE,
)
_GLANCE, _START = 500, 500  # texts, and characters of each
_MOST_FOREIGN_LETTERS = 0.02
_WORDS_IN_A_SENTENCE = 6
_LEAST_ENGLISH_SENTENCES = 0.5


def is_english(texts: Sequence[str]) -> bool:
    """Titles and keywords show no language, and count as English unless their letters are not."""
    glance = [text[:_START] for text in texts[:: len(texts) // _GLANCE + 1]]
    letters = "".join(filter(str.isalpha, "".join(glance)))
    if sum(not letter.isascii() for letter in letters) > _MOST_FOREIGN_LETTERS * len(letters):
        return False
    sentences = [text for text in glance if len(text.split()) >= _WORDS_IN_A_SENTENCE]
    if len(sentences) < len(glance) / 4:
        return True
    english = np.mean([_ENGLISH.search(text) is not None for text in sentences])
    return bool(english >= _LEAST_ENGLISH_SENTENCES)
