"""The `arabic_names` option: decide which words of a window are names outside a Hebrew sentence."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import compress, count

from .decoding_languages import ARABIC, HEBREW
from .text_letters import strip_dot_marks
from .text_names import NameEntry, Role, load_name_entries
from .text_transcription import transcribe_hebrew_word

_CLAUSE_BOUNDARY = re.compile(r"[.,:;!?،؛؟()׃]|\n\s*\n")
_SON_OF = "بن"
_FEMININE_TITLES = frozenset(("מרת", "אמנו"))
# These also follow "the sages" or "their words", with no name.
_SAGES_BLESSINGS = frozenset(('ז"ל', "ז'ל'"))
_PLURAL_ENDINGS = ("המ", "ימ", "ינ", "וא", "יל")
_PLURAL_BLESSING = "رحمهم الله"


def _find_chains(indices: Sequence[int], gaps: Sequence[str]) -> Iterator[list[int]]:
    """Group ascending `indices` into runs of adjacent words within one clause."""
    chain: list[int] = []
    for index in indices:
        if chain and (index > chain[-1] + 1 or _CLAUSE_BOUNDARY.search(gaps[chain[-1]])):
            yield chain
            chain = []
        chain.append(index)
    if chain:
        yield chain


def _has_name(entries: Sequence[NameEntry], languages: Sequence[str]) -> bool:
    for entry, language in zip(entries, languages, strict=True):
        is_homograph = entry.role in (Role.ARABIC_HOMOGRAPH, Role.HEBREW_HOMOGRAPH)
        if entry.role is Role.NAME or (is_homograph and len(entries) > 1 and HEBREW in languages):
            return True
        if entry.role is Role.ARABIC_HOMOGRAPH and language != ARABIC:
            return True
    return False


def find_names(
    spellings: Sequence[str], gaps: Sequence[str], languages: Sequence[str], quoted_indices: Container[int]
) -> dict[int, str]:
    """Find the chains of names and titles that have no Hebrew word next to them.

    Args:
        spellings: The normalized words of a window.
        gaps: The text after each word.
        languages: The language of each word.
        quoted_indices: The words of Bible quotations. They stay, and a name next to them is not part of them.

    Returns:
        The Arabic form of each word to replace, by index.
    """
    name_entries = load_name_entries()
    indices = [
        index
        for index in compress(count(), map(name_entries.__contains__, spellings))
        if index not in quoted_indices
        # A short homograph that the model read as Arabic is the Arabic word.
        and (languages[index] != ARABIC or name_entries[spellings[index]].role is not Role.HEBREW_HOMOGRAPH)
    ]

    def continues_in_hebrew(neighbour_index: int, gap_index: int) -> bool:
        return (
            0 <= neighbour_index < len(spellings)
            and languages[neighbour_index] == HEBREW
            and neighbour_index not in quoted_indices
            and not _CLAUSE_BOUNDARY.search(gaps[gap_index])
        )

    def is_unlisted_name(index: int, link_index: int) -> bool:
        """Whether the Hebrew word at `index` is a father or son, joined by "son of", and the last word of its run."""
        outer_index = 2 * index - link_index
        is_linked = name_entries[spellings[link_index]].arabic == _SON_OF
        return is_linked and not continues_in_hebrew(outer_index, min(index, outer_index))

    names = {}
    for chain in _find_chains(indices, gaps):
        start, last = chain[0], chain[-1]
        edges = [(start - 1, start), (last + 1, last)]
        hebrew_edges = [(index, inner) for index, inner in edges if continues_in_hebrew(index, min(index, inner))]
        if not all(is_unlisted_name(index, inner) for index, inner in hebrew_edges):
            continue
        entries = [name_entries[spellings[index]] for index in chain]
        if len(chain) == 1 and start and spellings[start] in _SAGES_BLESSINGS:
            if spellings[start - 1].endswith(_PLURAL_ENDINGS):
                names[start] = _PLURAL_BLESSING
        elif _has_name(entries, languages[start : last + 1]):
            names.update(
                {index: transcribe_hebrew_word(strip_dot_marks(spellings[index])) for index, _ in hebrew_edges}
            )
            may_bless_woman = not _FEMININE_TITLES.isdisjoint(spellings[start : last + 1])
            for index, entry in zip(chain, entries, strict=True):
                is_arabic_word = entry.role is Role.TITLE and languages[index] == ARABIC and spellings[index].isalpha()
                is_misplaced_blessing = entry.role is Role.BLESSING and (index == start or may_bless_woman)
                if not is_arabic_word and not is_misplaced_blessing:
                    names[index] = entry.arabic
    return names
