"""Near copies among texts: the same words but for case, punctuation, a greeting or a small edit."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from infolens.core.arrays import Integers
from infolens.kinds.text.ngrams import hashed, word_runs
from infolens.kinds.text.words import bare_words

MOST_COMPARED = 100_000
"""Among so many distinct texts, edited copies are looked for. The rest must have equal words."""

_GREETING = (
    "hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day)|excuse me|please|pls|ok"
    "|okay|so|well|rt|fwd?|re|hola|bonjour|hallo|ciao|[你您] 好"
)
_ADDRESSEE = "there|all|everyone|team|support|folks|guys|sir|madam"
_FAREWELL = (
    "(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| in advance)?|thx|please|pls|cheers"
    "|(?:best |kind )?regards|gracias|merci|danke|谢 谢"
)
_COURTESIES = re.compile(rf"^(?:(?:{_GREETING})(?: (?:{_ADDRESSEE}))* )+|(?: (?:{_FAREWELL}))+$")

_MOST_WORDS = 300
_RUN = 3  # words
_MOST_SHARING = 20  # A run of words that more texts have is a turn of phrase.
_SHORTEST_QUOTED = 28  # bytes, without spaces
_LEAST_QUOTED, _LEAST_SHARED = 0.5, 0.8
_FEWEST_SHARED = 10
_FEWEST_SIGNED = 4
_CHUNK_ROWS = 2000


def near_copies(texts: Sequence[str]) -> Integers:
    """A code for each text, which its near copies share."""
    codes, distinct = pd.factorize(np.array(list(map(_gist, texts)), object))
    joined = [each.replace(" ", "") for each in distinct]  # "don't" is "dont".
    firsts: dict[str, int] = {}
    pairs = [(at, firsts.setdefault(letters, at)) for at, letters in enumerate(joined)]
    pairs += _edited_pairs(distinct[:MOST_COMPARED].tolist(), joined)
    links = sparse.coo_matrix((np.ones(len(pairs)), np.transpose(pairs)), (len(joined),) * 2)
    return np.asarray(connected_components(links, directed=False)[1][codes], np.int64)


def _gist(text: str) -> str:
    """Its words without courtesies. A text that has none, such as an emoji, stays as it is."""
    words = " ".join(bare_words(unicodedata.normalize("NFKC", text).casefold()))
    return _COURTESIES.sub("", words) or text


def _edited_pairs(gists: list[str], joined: list[str]) -> Iterator[tuple[int, int]]:
    """Texts that share most of their runs of words, or of which one holds the other.

    What is added to that must be the lesser part, or be added to several texts as a signature is.
    """
    additions: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for one, other, is_alike in _similar_pairs(gists):
        short, long = sorted((joined[one], joined[other]), key=len)
        before, quoted, after = long.partition(short)
        is_long = len(quoted.encode(errors="replace")) >= _SHORTEST_QUOTED
        if is_alike or (is_long and len(short) >= _LEAST_QUOTED * len(long)):
            yield one, other
        if quoted:
            additions.setdefault((before, after), []).append((one, other))
    for pairs in additions.values():
        yield from pairs if len(pairs) >= _FEWEST_SIGNED else ()


def _similar_pairs(gists: list[str]) -> Iterator[tuple[int, int, bool]]:
    """Texts that share many rare runs of words, and whether those are nearly all their runs."""
    words = (gist.encode(errors="replace").decode().split()[:_MOST_WORDS] for gist in gists)
    runs = hashed([set(word_runs(each, _RUN)) for each in words], 2**30)
    sizes = np.diff(runs.indptr)
    _, columns, counts = np.unique(runs.indices, return_inverse=True, return_counts=True)
    runs = sparse.csr_matrix((runs.data, columns, runs.indptr), (len(gists), len(counts)))
    rare = runs[:, (counts > 1) & (counts <= _MOST_SHARING)]
    transposed = rare.T.tocsr()
    for start in range(0, len(gists), _CHUNK_ROWS):
        shared = (rare[start : start + _CHUNK_ROWS] @ transposed).tocoo()
        ones, others = shared.row + start, shared.col
        likely = (ones < others) & (3 * shared.data >= np.minimum(sizes[ones], sizes[others]))
        ones, others, counts = ones[likely], others[likely], shared.data[likely]
        needed = np.maximum(_LEAST_SHARED * np.maximum(sizes[ones], sizes[others]), _FEWEST_SHARED)
        yield from zip(ones.tolist(), others.tolist(), (counts >= needed).tolist(), strict=True)
