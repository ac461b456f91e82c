"""Decide whether a quote sign at the end of a Hebrew-script word closes a quotation or is part of the spelling.

An apostrophe also stands for a letter's dot, and a double quote for tanwin. Signs are paired with opening quotes,
and the lexicon decides between several candidates. A closing quote then goes to the gap, and tanwin to the word.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .lexicon_hebrew import MAX_READINGS, HebrewLexicon, compute_reading_hints
from .lexicon_tables import MAX_LETTERS, dequantize_counts, hash_keys
from .text_abbreviations import is_unambiguous_abbreviation
from .text_hebrew import APOSTROPHES, DOUBLE_QUOTES, normalize_hebrew_word
from .text_letters import ALIF, ALIF_MAQSURA, DOTTED_LETTERS, FATHATAN, SHADDA, strip_dot_marks
from .text_windows import SPAN_SEPARATOR, Window

_LEFT_SINGLE_QUOTES = "\N{LEFT SINGLE QUOTATION MARK}\N{SINGLE LOW-9 QUOTATION MARK}"
_SINGLE_QUOTES = APOSTROPHES + _LEFT_SINGLE_QUOTES
_DOUBLE_QUOTES = DOUBLE_QUOTES + "\N{DOUBLE LOW-9 QUOTATION MARK}"
_BLANK_LINE = re.compile(r"\n\s*\n")
_TRAILING_APOSTROPHES = re.compile(f"(?:\\]?{SPAN_SEPARATOR}*[{APOSTROPHES}])+$")
_MAX_TRAILING_LENGTH = 16  # bounds the search for that pattern
_LEADING_DOUBLE_QUOTE = re.compile(f"{SPAN_SEPARATOR}*[{DOUBLE_QUOTES}](?![{DOUBLE_QUOTES}])")

# What a sign on a word's last letter can stand for.
_SIGNED_READINGS = DOTTED_LETTERS | {"י": ALIF_MAQSURA}
_TANWIN_READINGS = {"א": ALIF + FATHATAN}

# The probability that a sign is part of the spelling, for a word that the lexicon does not have.
_PRIOR = 0.5
# Added to that probability for each word since the opening quote, so that the nearer of two equal candidates wins.
_DISTANCE_COST = 0.01
# A sign this likely to be spelling closes a quotation only as a last resort: not while the true closing quote may
# follow in the next window, and not far from the opening quote, which may itself be a misplaced dot.
_PROBABLE_SPELLING = 0.9
_MAX_LAST_RESORT_DISTANCE = 8
# Below this, an unpaired double quote is not tanwin.
_MIN_TANWIN_PROBABILITY = 0.05


class _QuoteKind(NamedTuple):
    sign: re.Pattern[str]
    opening: re.Pattern[str]  # a gap's last sign, if it follows a space or touches the next word


def _compile_quote_kind(signs: str) -> _QuoteKind:
    opening = f"(?<=[\\s(\\[])([{signs}]{{1,2}}+)[^{signs}]*+\\Z|(?<=[^{signs}])([{signs}]{{1,2}})\\Z"
    return _QuoteKind(re.compile(f"[{signs}]"), re.compile(opening))


_SINGLE = _compile_quote_kind(_SINGLE_QUOTES)
_DOUBLE = _compile_quote_kind(_DOUBLE_QUOTES)


def _estimate_sign_probability(word: str, signed_readings: dict[str, str], lexicon: HebrewLexicon | None) -> float:
    """Return the share of `word`'s occurrences whose last letter is read as in `signed_readings`."""
    letters = strip_dot_marks(normalize_hebrew_word(word))
    last_letter = letters[-1]
    if last_letter == "ג":
        # Either reading of gimel may be the dotted one, so the counts cannot tell.
        return _PROBABLE_SPELLING
    if lexicon is None or len(letters) > MAX_LETTERS:
        return _PRIOR
    rows = lexicon.readings.find_many(hash_keys([letters]), MAX_READINGS)[0]
    counts = dequantize_counts(rows[:, 0])
    signed_hints = [
        compute_reading_hints(last_letter, signed_readings[last_letter] + marks)[0]
        for marks in ("", SHADDA, FATHATAN)
        if last_letter in signed_readings
    ]
    is_signed = np.isin(rows[:, len(letters) - 1 - MAX_LETTERS], signed_hints)
    return float((counts[is_signed].sum() + _PRIOR) / (counts.sum() + 1))


class _Candidate(NamedTuple):
    """A sign that may close a quotation."""

    word_index: int
    spelling_probability: float
    ends_word: bool  # otherwise it is in the gap after the word


def _compute_cost(candidate: _Candidate) -> float:
    return candidate.spelling_probability + _DISTANCE_COST * candidate.word_index


class _QuoteResolver:
    """Pairs one kind of quote through the windows of a text."""

    def __init__(self, kind: _QuoteKind, lexicon: HebrewLexicon | None) -> None:
        self.kind = kind
        self.lexicon = lexicon
        self.open_quote = ""  # the opening quote that the previous window left unpaired

    def _find_opening_quote(self, gap: str) -> str:
        match = self.kind.opening.search(gap.replace(SPAN_SEPARATOR, ""))
        return match.group(1) or match.group(2) if match else ""

    def _has_closing_quote(self, gap: str) -> bool:
        return self.kind.sign.search(self.kind.opening.sub("", gap.replace(SPAN_SEPARATOR, ""))) is not None

    def _score_tanwin(self, word: str, gap: str) -> float:
        """Return the probability that `gap` starts with the tanwin of `word`."""
        if self.kind is not _DOUBLE or not _LEADING_DOUBLE_QUOTE.match(gap):
            return 0.0
        spelling = normalize_hebrew_word(word)
        if len(spelling) < 3 or spelling[-1] not in _TANWIN_READINGS:
            return 0.0
        return _estimate_sign_probability(word, _TANWIN_READINGS, self.lexicon)

    def _score_apostrophe(self, word: str, opening_quote: str) -> float | None:
        """Return the probability that the last apostrophe of `word` is spelling, or None if it cannot be a quote."""
        if self.kind is not _SINGLE or word[-1] not in APOSTROPHES:
            return None
        if opening_quote[-1] not in (word[-1], "`", *_LEFT_SINGLE_QUOTES):
            return None
        trailing = _TRAILING_APOSTROPHES.search(word, max(len(word) - _MAX_TRAILING_LENGTH, 0))
        assert trailing
        sign_count = len(self.kind.sign.findall(trailing.group()))
        if sign_count < len(opening_quote):
            return None
        if sign_count > 1 or word[: trailing.start()].endswith(tuple("םןף")):
            return 0.0
        if is_unambiguous_abbreviation(word):
            return None
        return _estimate_sign_probability(word, _SIGNED_READINGS, self.lexicon)

    def _find_closing_quote(self, window: Window, start: int, opening_quote: str) -> _Candidate | None:
        """Return the likeliest closing quote from the word at `start` on, which follows `opening_quote`."""
        words, gaps = window.words, window.gaps
        candidates = []
        is_complete = window.stop == len(words)
        for index in range(start, len(words)):
            # The space stands for the end of the window, where a quote touches no word.
            gap = gaps[index] + " " if index == len(words) - 1 else gaps[index]
            probability = self._score_apostrophe(words[index], opening_quote)
            if probability is not None:
                candidates.append(_Candidate(index, probability, ends_word=True))
            if self._has_closing_quote(gap):
                candidates.append(_Candidate(index, self._score_tanwin(words[index], gap), ends_word=False))
            is_closed = bool(candidates) and candidates[-1].spelling_probability == 0
            if is_closed or self._find_opening_quote(gap) or _BLANK_LINE.search(gap):
                is_complete = True
                break
        candidates = [
            candidate
            for candidate in candidates
            if candidate.spelling_probability < _PROBABLE_SPELLING
            or not candidate.ends_word
            or (is_complete and candidate.word_index - start < _MAX_LAST_RESORT_DISTANCE)
        ]
        return min(candidates, key=_compute_cost, default=None)

    def resolve(self, window: Window) -> Window:
        """Return `window` with each sign moved to the side of the word boundary where it belongs."""
        words = list(window.words)
        gaps = list(window.gaps)
        closing_quote = None
        for index in range(window.start, window.stop):
            preceding_gap = window.gaps[index - 1] if index else " " + window.lead
            opening_quote = self._find_opening_quote(preceding_gap)
            if opening_quote or _BLANK_LINE.search(preceding_gap):
                self.open_quote = opening_quote
            if opening_quote or (self.open_quote and index == window.start):
                closing_quote = self._find_closing_quote(window, index, self.open_quote)

            word, gap = words[index], gaps[index]
            if closing_quote and index == closing_quote.word_index:
                if closing_quote.ends_word:
                    words[index] = _remove_closing_quote(word, len(self.open_quote))
                    gaps[index] = word[len(words[index]) :] + gap
                self.open_quote = ""
            elif self._score_tanwin(word, gap) >= _MIN_TANWIN_PROBABILITY and (closing_quote or not self.open_quote):
                sign_length = len(gap) - len(gap.lstrip(SPAN_SEPARATOR)) + 1
                words[index] = word + gap[:sign_length]
                gaps[index] = gap[sign_length:]
        return window._replace(words=words, gaps=gaps)


def _remove_closing_quote(word: str, sign_count: int) -> str:
    for _ in range(sign_count):
        word = word[:-1].rstrip(SPAN_SEPARATOR + "]")
    return word


def resolve_quotes(windows: Iterable[Window], lexicon: HebrewLexicon | None) -> Iterator[Window]:
    """Separate closing quotes from the words that they follow, and attach double quotes that stand for tanwin.

    Args:
        windows: The windows of one text, in order.
        lexicon: The model's lexicon. Without one, the first candidate closes a quotation.

    Yields:
        Windows of the same text and the same number of words.
    """
    resolvers = [_QuoteResolver(_SINGLE, lexicon), _QuoteResolver(_DOUBLE, lexicon)]
    for window in windows:
        gap_text = window.lead + "".join(window.gaps)
        for resolver in resolvers:
            if resolver.open_quote or resolver.kind.sign.search(gap_text):
                window = resolver.resolve(window)
        yield window
