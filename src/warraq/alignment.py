"""Pair a Judeo-Arabic text with an Arabic-script edition of it, and detect what that edition records."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress, groupby, pairwise
from typing import NamedTuple

from .datasets_scripts.builder import Row, slice_row
from .datasets_scripts.preprocessing.alignment import align_keys, extract_token_letters
from .inference.runner import Runner
from .modeling.text_abbreviations import WORD_KIND, classify_word, is_abbreviation_candidate
from .modeling.text_arabic import ARABIC_WORD, parse_arabic_word, render_spelling
from .modeling.text_hebrew import HEBREW_WORD, normalize_hebrew_word
from .modeling.text_letters import (
    ARABIC_LETTERS,
    FORMS,
    HAMZA_ALIFS,
    HEBREW_LETTER,
    SHADDA,
    TANWIN,
    get_standard_letters,
    normalize_to_paper_form,
    reduce_to_form,
    strip_dot_marks,
)
from .rule_induction import SpellingVariation

TOKENS_PER_ROW = 50

_EDITION_WORD = re.compile(f"{ARABIC_WORD.pattern}|{HEBREW_WORD.pattern}")
_STANDARD_LETTERS = re.compile(f"[{ARABIC_LETTERS}]+")
_UNSCORED_CHARACTER = re.compile(f"[^{ARABIC_LETTERS}{SHADDA}{TANWIN}א-ת]")
_REMOVED_FROM_WORD = re.compile(r"[\s\d.]")
_PUNCTUATION = re.compile("[.,:;?!]")
_MAX_PUNCTUATION_LENGTH = 3
# For each form, the patterns of the signs that it drops in addition to those that the previous form drops.
_DROPPED_SIGNS = {
    "unmarked": [SHADDA],
    "letters": [f"[{HAMZA_ALIFS}]"],
    "dotless-ya": ["ي$"],
    "bare": ["[ءئؤ]", "ة"],
}
# An edition records a sign if it has it in this share of the words in which the model writes it.
_MIN_RECORDED_SHARE = 0.6
# Unrelated passages share occasional words, so a pair needs others within this distance in both texts.
_SUPPORT_DISTANCE = 3
_MIN_SUPPORTING_PAIRS = 3  # including itself
_MAX_INTERPOLATED_WORDS = 4
_FORM_SAMPLE_SIZE = 4000  # in pairs
_MODEL_CONTEXT = 2  # in tokens on each side


class Alignment(NamedTuple):
    """The result of `align_texts`. Its string is a summary of the coverage.

    Attributes:
        rows: The aligned tokens, in the corpora's format.
        edition_word_count: The number of Arabic words in the edition.
        hebrew_tokens: The tokens that the edition itself has in Hebrew script.
    """

    rows: list[Row]
    edition_word_count: int
    hebrew_tokens: set[str]

    def __str__(self) -> str:
        pair_count = count_pairs(self.rows)
        hebrew_count = sum(sum(row["hebrew"]) for row in self.rows)
        arabic_count = sum(len(row["words"]) for row in self.rows) - hebrew_count
        return (
            f"{pair_count:,} pairs: {pair_count / arabic_count:.1%} of {arabic_count:,} Judeo-Arabic words, and "
            f"{pair_count / self.edition_word_count:.1%} of the edition's {self.edition_word_count:,}. "
            f'{hebrew_count:,} Hebrew words are left out. The edition\'s form is "{self.rows[0]["form"]}".'
        )


class _EditionWord(NamedTuple):
    reading: str  # in paper form; "" for a word in Hebrew script
    key: str  # its undotted Hebrew letters


@dataclass(frozen=True)
class _MatchedText:
    """One text's tokens with their counterparts in the edition. Every list has one item for each token.

    Attributes:
        tokens: Each word without inner white space, and with the punctuation that follows it.
        is_word: False for abbreviations and numerals.
        readings: The edition's Arabic word, or "".
        is_interpolated: Whether only its position, and not its spelling, suggests the reading.
        is_hebrew_in_edition: Whether the edition has the token in Hebrew script.
    """

    tokens: list[str]
    is_word: list[bool]
    readings: list[str]
    is_interpolated: list[bool]
    is_hebrew_in_edition: list[bool]


def count_pairs(rows: Iterable[Row]) -> int:
    """Return the number of tokens in `rows` that have a reading.

    Args:
        rows: Aligned rows.

    Returns:
        The number of non-empty entries in their `arabic` columns.
    """
    return sum(bool(reading) for row in rows for reading in row["arabic"])


def split_row(row: Row) -> Iterator[Row]:
    """Yield consecutive parts of `row`, of at most `TOKENS_PER_ROW` tokens.

    Args:
        row: An aligned row.

    Yields:
        Rows with the same columns.
    """
    for start in range(0, len(row["words"]), TOKENS_PER_ROW):
        yield slice_row(row, slice(start, start + TOKENS_PER_ROW))


def extract_letters(token: str) -> str:
    """Return the letters of either script, shadda and tanwin in an output `token`.

    Args:
        token: A white-space token.

    Returns:
        The token without punctuation or other unscored characters.
    """
    return _UNSCORED_CHARACTER.sub("", token)


def detect_edition_form(pairs: Iterable[tuple[str, str]]) -> str:
    """Find the richest form that an edition records.

    Args:
        pairs: A model's reading and the edition's, for each aligned word.

    Returns:
        A key of `FORMS`.
    """
    pair_counts = {
        (prediction, reference): count
        for (prediction, reference), count in Counter(pairs).items()
        if reduce_to_form(prediction, "bare") == reduce_to_form(reference, "bare")
    }

    def is_recorded(sign: str) -> bool:
        pattern = re.compile(sign)
        predicted = {pair: count for pair, count in pair_counts.items() if pattern.search(pair[0])}
        recorded_count = sum(count for (_, reference), count in predicted.items() if pattern.search(reference))
        return recorded_count >= _MIN_RECORDED_SHARE * sum(predicted.values())

    for form in reversed(FORMS):
        if not all(map(is_recorded, _DROPPED_SIGNS.get(form, ()))):
            return form
    return "paper"


@lru_cache(maxsize=1 << 16)
def _parse_edition_word(word: str) -> _EditionWord | None:
    """Return None for a word with letters of another language, such as Persian."""
    if HEBREW_WORD.fullmatch(word):
        return _EditionWord("", strip_dot_marks(normalize_hebrew_word(word)))
    spelling = parse_arabic_word(word)
    if not _STANDARD_LETTERS.fullmatch(spelling.letters):
        return None
    reading = normalize_to_paper_form(render_spelling(spelling))
    return _EditionWord(reading, get_standard_letters(reading))


def _tokenize_source(source: str, transliterator: Runner) -> tuple[list[str], list[bool]]:
    """Return the tokens of `source`, with detached articles joined, and whether each is an ordinary word."""
    tokens = []
    is_word = []
    for window in transliterator.processor.split_windows([source]):
        gaps = [window.lead, *window.gaps]
        for index in range(window.start, window.stop):
            word = window.words[index]
            punctuation = _PUNCTUATION.findall(gaps[index + 1])[:_MAX_PUNCTUATION_LENGTH]
            tokens.append(_REMOVED_FROM_WORD.sub("", word) + "".join(punctuation))
            is_word.append(
                not is_abbreviation_candidate(normalize_hebrew_word(word))
                or classify_word(word, gaps[index], gaps[index + 1]) == WORD_KIND
            )
    return tokens, is_word


def _select_supported_pairs(indices: list[int | None]) -> dict[int, int]:
    """Map each source index to its target index, if enough other pairs are nearby."""
    min_support = min(_MIN_SUPPORTING_PAIRS, len(indices))
    pairs = {}
    for source_index, target_index in enumerate(indices):
        if target_index is None:
            continue
        neighbors = indices[max(source_index - _SUPPORT_DISTANCE, 0) : source_index + _SUPPORT_DISTANCE + 1]
        support = sum(other is not None and abs(other - target_index) <= _SUPPORT_DISTANCE for other in neighbors)
        if support >= min_support:
            pairs[source_index] = target_index
    return pairs


def _interpolate_pairs(pairs: dict[int, int], source_count: int, target_count: int) -> dict[int, int]:
    """Pair the words of each short gap that has the same length in both texts, however they are spelt."""
    interpolated: dict[int, int] = {}
    boundaries = [(-1, -1), *pairs.items(), (source_count, target_count)]
    for (source_start, target_start), (source_stop, target_stop) in pairwise(boundaries):
        if 1 < source_stop - source_start == target_stop - target_start <= _MAX_INTERPOLATED_WORDS + 1:
            gap = zip(range(source_start + 1, source_stop), range(target_start + 1, target_stop), strict=True)
            interpolated.update(gap)
    return interpolated


def _match_edition(tokens: list[str], is_word: list[bool], edition: list[_EditionWord]) -> _MatchedText:
    keys = [extract_token_letters(token) for token in tokens]
    pairs = _select_supported_pairs(align_keys(keys, [word.key for word in edition]))
    interpolated = _interpolate_pairs(pairs, len(tokens), len(edition))
    readings = [""] * len(tokens)
    is_hebrew = [False] * len(tokens)
    for index, edition_index in (pairs | interpolated).items():
        word = edition[edition_index]
        readings[index] = word.reading if is_word[index] else ""
        is_hebrew[index] = not word.reading and word.key == keys[index]
    return _MatchedText(tokens, is_word, readings, [index in interpolated for index in range(len(tokens))], is_hebrew)


def _predict_tokens(texts: list[_MatchedText], is_close: list[list[bool]], transliterator: Runner) -> list[list[str]]:
    """Return the letters that the model writes for each token, or "" where it need not be run.

    The edition shows that a closely matched token is Arabic. So the model reads only the other tokens with their
    context, and a sample for detecting the edition's form.
    """
    spans = []
    sample_size = _FORM_SAMPLE_SIZE
    for text_index, flags in enumerate(is_close):
        is_needed = [False] * len(flags)
        for index, flag in enumerate(flags):
            sample_size -= flag
            if not flag or sample_size >= 0:
                for neighbor in range(max(index - _MODEL_CONTEXT, 0), min(index + _MODEL_CONTEXT + 1, len(flags))):
                    is_needed[neighbor] = True
        spans += [(text_index, slice(run[0], run[-1] + 1)) for run in _find_runs(is_needed)]
    predictions = [[""] * len(text.tokens) for text in texts]
    results = transliterator([" ".join(texts[text_index].tokens[span]) for text_index, span in spans])
    for (text_index, span), result in zip(spans, results, strict=True):
        predictions[text_index][span] = map(extract_letters, result["text"].split(" "))
    return predictions


def _find_runs(flags: list[bool]) -> list[list[int]]:
    """Return the indices of each run of true `flags`."""
    return [list(run) for flag, run in groupby(range(len(flags)), key=flags.__getitem__) if flag]


def _label_tokens(text: _MatchedText, predictions: list[str], is_close: list[bool]) -> tuple[list[str], list[bool]]:
    """Return each token's reading and Hebrew flag. The edition overrules the model's choice of language."""
    flags = [
        is_word and HEBREW_LETTER.search(prediction) is not None
        for prediction, is_word in zip(predictions, text.is_word, strict=True)
    ]
    for run in _find_runs(flags):
        # A translated quotation shares a few cognates with its Hebrew source, but not most of its words.
        if 2 * sum(is_close[index] for index in run) > len(run):
            for index in run:
                flags[index] = not is_close[index]
    readings = list(text.readings)
    for index in range(len(flags)):
        flags[index] |= text.is_hebrew_in_edition[index]
        if flags[index] or (text.is_interpolated[index] and not is_close[index]):
            readings[index] = ""
    return readings, flags


def align_texts(pairs: Sequence[tuple[str, str]], transliterator: Runner) -> Alignment:
    """Align Judeo-Arabic texts with their editions, word by word.

    Args:
        pairs: Each is a Judeo-Arabic text and its edition: two whole books, or two sentences.
        transliterator: Detects Hebrew words, and shows which signs the edition leaves out.

    Returns:
        Rows in the corpora's format. A token has no reading if it is Hebrew, or if the edition has no similar word.

    Raises:
        ValueError: No words align.
    """
    texts = []
    edition_word_count = 0
    for source, target in pairs:
        words = (_parse_edition_word(match.group()) for match in _EDITION_WORD.finditer(target))
        edition = [word for word in words if word]
        edition_word_count += sum(bool(word.reading) for word in edition)
        texts.append(_match_edition(*_tokenize_source(source, transliterator), edition))

    variation = SpellingVariation(pair for text in texts for pair in zip(text.tokens, text.readings, strict=True))
    is_close_spelling = cache(variation.is_close_spelling)
    is_close = [list(map(is_close_spelling, text.tokens, text.readings)) for text in texts]
    predictions = _predict_tokens(texts, is_close, transliterator)
    labels = list(map(_label_tokens, texts, predictions, is_close))
    compared = [
        pair
        for text_predictions, (readings, _) in zip(predictions, labels, strict=True)
        for pair in zip(text_predictions, readings, strict=True)
        if all(pair)
    ]
    if not compared:
        raise ValueError("no words align: source must be in Judeo-Arabic, and target the same text in Arabic script")

    form = detect_edition_form(compared)
    rows: list[Row] = []
    for text, (readings, flags) in zip(texts, labels, strict=True):
        arabic = [reduce_to_form(reading, form) for reading in readings]
        for row in split_row(
            Row(work="aligned", section="", words=text.tokens, arabic=arabic, hebrew=flags, form=form)
        ):
            rows.append(row | {"section": str(len(rows))})
    hebrew_tokens = {token for text in texts for token in compress(text.tokens, text.is_hebrew_in_edition)}
    return Alignment(rows, edition_word_count, hebrew_tokens)
