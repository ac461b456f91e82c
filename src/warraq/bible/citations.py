"""Decide which alignments with the Bible are quotations, and which verse each one quotes."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple
from zlib import crc32

from ..modeling.text_hebrew import normalize_hebrew_word, split_hebrew_words
from ..modeling.text_letters import replace_final_forms, strip_dot_marks
from ..modeling.text_names import load_name_entries
from .alignment import Aligner, Alignment
from .books import BOOKS
from .index import SEED_WORD_COUNT, CitationIndex
from .keys import compute_word_keys

# All weights are log odds, in nats.
# The evidence at which a match between two Hebrew words is as likely to be a quotation as not.
_EVIDENCE_THRESHOLD = 27.0
_EVIDENCE_TEMPERATURE = 2.5
_BOUNDARY_BONUS = 5.0
# For a match that is a whole run of Hebrew words.
_ISOLATION_BONUS = 3.0
_FORMULA_BONUS = 3.0
_IDIOM_COST = 20.0
_ISOLATED_IDIOM_COST = 11.0
_ARABIC_PHRASE_COST = 4.0
# For words in another script within a match, such as the label of a new page.
_INTERRUPTION_COST = 12.0
# An alignment competes with a better one at the same words if it is at most this far behind.
_MAX_RIVAL_DEFICIT = 8.0
# For a verse at most so many verses from another quotation of the passage.
_PROXIMITY_BONUSES = ((0, 5.5), (10, 5.0), (60, 3.5))
_SAME_BOOK_BONUS = 1.5
_MENTION_BONUS = 4.0

CONTEXT_WORD_COUNT = 150
MAX_IDIOM_WORD_COUNT = 4
_MENTION_WORDS_BEFORE = 6
_MENTION_WORDS_AFTER = 2
_MIN_ANCHOR_PROBABILITY = 0.9

_CLOSING_FORMULA = re.compile("ו[גכ](?:ו?'|ו|ומ'?|ומר|ול'?|ולי|ול[וה])|ו[גכ]'?\"?ו'?|וג")
_OPENING_FORMULA = re.compile(
    "[ופ]?(?:[שד]?נאמר?|שנא?|[שד]?כתי?ב|דכתי?|ככתוב|ה?כתוב|אומר?|לומר|תל|[בכל]?קו(?:ל|לה)?|קאל|קיל|ק|יקול|אלנצ|תע(?:אלי)?)"
)
_PUNCTUATION = re.compile(r"[^\s\w\[\]\-\N{HEBREW PUNCTUATION MAQAF}\uffff]")
_LETTER = re.compile(r"[^\W\d_]")
_MENTION_PREFIX = re.compile("^ו?[בל]?")
_MENTIONED_BOOKS = {
    replace_final_forms(mention): {index for index, other in enumerate(BOOKS) if mention in other.mentions.split()}
    for book in BOOKS
    for mention in book.mentions.split()
}


class Quotation(NamedTuple):
    """A quotation of one verse.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last word, or after a closing formula such as וגו'.
        verse_id: The row of the verse in `CitationIndex.verses`.
        quotation_probability: The probability that the words are a quotation.
        verse_probability: The probability that they quote this verse and not another with the same words.
        continues: Whether the next quotation follows directly, with the next verse.
    """

    start: int
    end: int
    verse_id: int
    quotation_probability: float
    verse_probability: float
    continues: bool


@dataclass
class Match:
    """A run of words that matches the Bible.

    Attributes:
        candidates: The alignments that compete for the words, with the most evidence first.
        probability: The probability that the words are a quotation.
        has_formula: Whether a formula such as שנאמר or וגו' marks them as one.
    """

    candidates: list[Alignment]
    probability: float
    has_formula: bool


def _sum_evidence(alignment: Alignment) -> float:
    return sum(pair.evidence for pair in alignment)


@lru_cache(maxsize=1 << 15)
def _get_letters(word: str) -> str:
    return strip_dot_marks(normalize_hebrew_word(word))


@lru_cache(maxsize=1 << 15)
def _get_mentioned_books(word: str) -> frozenset[int]:
    letters = _get_letters(word)
    return frozenset(_MENTIONED_BOOKS.get(letters) or _MENTIONED_BOOKS.get(_MENTION_PREFIX.sub("", letters), set()))


def _is_name_chain(words: Sequence[str]) -> bool:
    return all(normalize_hebrew_word(word) in load_name_entries() for word in words)


def hash_phrase(words: Sequence[str]) -> int:
    """Return the key of a phrase in `CitationIndex.idiom_keys`.

    Args:
        words: The phrase's words, in Hebrew script.

    Returns:
        The CRC-32 of their stem keys.
    """
    return crc32(b"".join(compute_word_keys(word).stem.to_bytes(4, "little") for word in words))


class QuotationFinder:
    """Finds the quotations in one text.

    Args:
        index: The citation index.
        text: The text.
    """

    def __init__(self, index: CitationIndex, text: str) -> None:
        self.index = index
        self.words, self.gaps = split_hebrew_words(text)
        self._aligner = Aligner(index, self.words)
        self._verse_ids = index.verse_ids.data

    def _is_closing_formula(self, word_index: int) -> bool:
        return word_index < len(self.words) and bool(
            _CLOSING_FORMULA.fullmatch(normalize_hebrew_word(self.words[word_index]))
        )

    def _is_boundary(self, gap_index: int, neighbour_index: int) -> bool:
        """Return whether the run of Hebrew words ends at `gaps[gap_index]`, beyond which is `neighbour_index`."""
        if not 0 <= neighbour_index < len(self.words) or _PUNCTUATION.search(self.gaps[gap_index]):
            return True
        # A speaker's name often stands between the Arabic and the quotation.
        is_name = gap_index > neighbour_index and _is_name_chain([self.words[neighbour_index]])
        return is_name or self._aligner.get_background(neighbour_index)[1]

    def _create_match(self, alignment: Alignment, touches_other_match: tuple[bool, bool]) -> Match:
        start, stop = alignment[0].word_index, alignment[-1].word_index + 1
        is_opened = start > 0 and bool(_OPENING_FORMULA.fullmatch(_get_letters(self.words[start - 1])))
        is_closed = self._is_closing_formula(stop)
        log_odds = _sum_evidence(alignment) - _EVIDENCE_THRESHOLD
        has_left_boundary = is_opened or touches_other_match[0] or self._is_boundary(start, start - 1)
        has_right_boundary = is_closed or touches_other_match[1] or self._is_boundary(stop, stop)
        is_isolated = has_left_boundary and has_right_boundary
        log_odds += _BOUNDARY_BONUS * (has_left_boundary + has_right_boundary) + _ISOLATION_BONUS * is_isolated
        log_odds += _FORMULA_BONUS * (is_opened + is_closed)

        has_formula = is_opened or is_closed
        words = self.words[start:stop]
        if not has_formula and len(words) <= MAX_IDIOM_WORD_COUNT and hash_phrase(words) in self.index.idioms:
            log_odds -= _ISOLATED_IDIOM_COST if is_isolated else _IDIOM_COST
        if not has_formula and len(words) == SEED_WORD_COUNT:
            arabic_count = sum(self._aligner.get_background(word_index)[1] for word_index in range(start, stop))
            log_odds -= _IDIOM_COST * _is_name_chain(words) + _ARABIC_PHRASE_COST * (arabic_count > 1)
        if _LETTER.search("".join(self.gaps[start + 1 : stop])):
            log_odds -= _INTERRUPTION_COST
        probability = 0.5 + 0.5 * math.tanh(log_odds / _EVIDENCE_TEMPERATURE / 2)
        return Match([alignment], probability, has_formula)

    def find_matches(self) -> list[Match]:
        """Assign the text's words to alignments, the best alignment first.

        Returns:
            Matches that do not overlap, in the order of the text. They include improbable ones.
        """
        matches = []
        owners: dict[int, Match] = {}
        for alignment in sorted(self._aligner.find_alignments(), key=_sum_evidence, reverse=True):
            start, stop = alignment[0].word_index, alignment[-1].word_index + 1
            owner = owners.get(alignment[len(alignment) // 2].word_index)
            if owner and _sum_evidence(owner.candidates[0]) - _sum_evidence(alignment) <= _MAX_RIVAL_DEFICIT:
                shared_count = sum(owners.get(pair.word_index) is owner for pair in alignment)
                if shared_count >= max(len(alignment) - 1, SEED_WORD_COUNT):
                    owner.candidates.append([pair for pair in alignment if owners.get(pair.word_index) is owner])
                    continue
            free_pairs = [pair for pair in alignment if pair.word_index not in owners]
            if len(free_pairs) < SEED_WORD_COUNT:
                continue
            start, stop = free_pairs[0].word_index, free_pairs[-1].word_index + 1
            if any(word_index in owners for word_index in range(start, stop)):
                continue
            match = self._create_match(free_pairs, (start - 1 in owners, stop in owners))
            owners.update(dict.fromkeys(range(start, stop), match))
            matches.append(match)
        return sorted(matches, key=lambda match: match.candidates[0][0].word_index)

    def get_verse_id(self, alignment: Alignment) -> int:
        """Return the verse of the middle word of `alignment`.

        Args:
            alignment: The pairs of a text word and a Bible word.

        Returns:
            A row index of `CitationIndex.verses`.
        """
        return self._verse_ids[alignment[len(alignment) // 2].position]

    def _choose_candidate(self, match: Match, anchors: Sequence[tuple[int, int]]) -> tuple[Alignment, float]:
        """Return the likeliest alignment of `match` and its probability, given nearby (word index, verse id) pairs."""
        if len(match.candidates) == 1:
            return match.candidates[0], 1.0
        start, stop = match.candidates[0][0].word_index, match.candidates[0][-1].word_index + 1
        neighbours = self.words[max(start - _MENTION_WORDS_BEFORE, 0) : start]
        neighbours += self.words[stop : stop + _MENTION_WORDS_AFTER]
        mentioned_books = frozenset[int]().union(*map(_get_mentioned_books, neighbours))

        scores: dict[int, tuple[float, Alignment]] = {}
        for alignment in match.candidates:
            verse_id = self.get_verse_id(alignment)
            book_index = self.index.verses.item(verse_id, 0)
            score = _sum_evidence(alignment) + self.index.log_priors[verse_id]
            score += _MENTION_BONUS * (book_index in mentioned_books)
            score += max(self._score_proximity(verse_id, start, anchors), default=0.0)
            if verse_id not in scores or score > scores[verse_id][0]:
                scores[verse_id] = (score, alignment)
        best_score, best_alignment = max((scores[verse_id] for verse_id in sorted(scores)), key=lambda item: item[0])
        return best_alignment, 1 / sum(math.exp(score - best_score) for score, _ in scores.values())

    def _score_proximity(self, verse_id: int, word_index: int, anchors: Sequence[tuple[int, int]]) -> Iterator[float]:
        book_index = self.index.verses.item(verse_id, 0)
        for anchor_index, anchor_verse_id in anchors:
            if self.index.verses.item(anchor_verse_id, 0) == book_index:
                distance = abs(anchor_verse_id - verse_id)
                bonus = next((bonus for limit, bonus in _PROXIMITY_BONUSES if distance <= limit), _SAME_BOOK_BONUS)
                yield bonus * (1 - 0.5 * abs(anchor_index - word_index) / CONTEXT_WORD_COUNT)

    def _split_by_verse(self, alignment: Alignment) -> list[tuple[int, int, int]]:
        """Return the start, stop and verse id of each part. A word or two of another verse join the next part."""
        parts = [list(pairs) for _, pairs in groupby(alignment, lambda pair: self._verse_ids[pair.position])]
        long_parts = [part for part in parts if len(part) >= SEED_WORD_COUNT] or [max(parts, key=len)]
        stops = [part[-1].word_index + 1 for part in long_parts[:-1]] + [alignment[-1].word_index + 1]
        starts = [alignment[0].word_index, *stops[:-1]]
        return list(zip(starts, stops, map(self.get_verse_id, long_parts), strict=True))

    def find_quotations(self) -> list[Quotation]:
        """Return the text's quotations in order, one for each quoted verse."""
        matches = [match for match in self.find_matches() if match.probability >= 0.5]
        if not matches:
            return []
        anchors = []
        for match in matches:
            alignment, verse_probability = self._choose_candidate(match, ())
            if verse_probability >= _MIN_ANCHOR_PROBABILITY:
                anchors.append((match.candidates[0][0].word_index, self.get_verse_id(alignment)))

        word_ends = list(accumulate(map(int.__add__, map(len, self.gaps), map(len, self.words))))
        quotations = []
        for match in matches:
            word_index = match.candidates[0][0].word_index
            first = bisect_left(anchors, (word_index - CONTEXT_WORD_COUNT,))
            last = bisect_right(anchors, (word_index + CONTEXT_WORD_COUNT,))
            other_anchors = [anchor for anchor in anchors[first:last] if anchor[0] != word_index]
            alignment, verse_probability = self._choose_candidate(match, other_anchors)
            parts = self._split_by_verse(alignment)
            for part_index, (start, stop, verse_id) in enumerate(parts):
                continues = part_index + 1 < len(parts)
                if not continues and self._is_closing_formula(stop):
                    stop += 1
                start_offset = word_ends[start] - len(self.words[start])
                probabilities = (match.probability, verse_probability)
                quotations.append(Quotation(start_offset, word_ends[stop - 1], verse_id, *probabilities, continues))
        return quotations
