"""From what a user asks for to the settings of a study, and the pairs that it searches."""

from collections.abc import Iterable, Sequence
from numbers import Integral

from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.representations.candidates import usable_candidates
from infolens.studies.search.spaces import SPACES
from infolens.studies.search.study.proposals import SAMPLERS
from infolens.studies.search.study.records import CandidateAndFamily, CandidateScore, Settings

PAPER_CANDIDATES = ("rgb", "ycbcr", "prec", "dct", "block-dct")


def make_settings(
    representations: Sequence[str] | None,
    families: Sequence[str] | None,
    top: int | None,
    sampler: str,
    seed: int,
    channels: int,
) -> tuple[Settings, tuple[Note, ...]]:
    """Check the request, and sort its names so that their order does not make another study.

    Unless they are named, the candidates are the paper's five, or all built-in ones for `top`.
    """
    check_choice("sampler", sampler, SAMPLERS)
    if top is not None:
        top = whole_number("top", top, least=1)
    families = sorted(set(_names("family", SPACES if families is None else families)))
    for family in families:
        check_choice("family", family, SPACES)
    seed = whole_number("random_state", seed, least=0)
    if representations is None and top is not None:
        return Settings(None, families, top, sampler, seed), ()
    wanted = PAPER_CANDIDATES if representations is None else representations
    names, notes = usable_candidates(_names("representation", wanted), channels)
    return Settings(sorted(names), families, top, sampler, seed), notes


def searched_pairs(
    settings: Settings, scores: Sequence[CandidateScore]
) -> list[CandidateAndFamily]:
    """Every candidate with every family, or each family's `top` ones by usable information."""
    if settings.top is not None:
        return [(score.name, score.family) for score in scores if score.rank <= settings.top]
    assert settings.representations is not None
    return [(name, family) for family in settings.families for name in settings.representations]


def whole_number(parameter: str, value: object, *, least: int) -> int:
    """`value` as an int, if it is one and at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(
            f"{option(parameter)} must be a whole number of at least {least}, not {value!r}."
        )
    return int(value)


def _names(what: str, names: Iterable[str]) -> list[str]:
    listed = [names] if isinstance(names, str) else list(names)
    if not listed:
        raise InputError(f"Give at least one {what}.")
    return listed
