"""Glossaries: the user's own readings, which override the model's."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path

from .decoding_glossary_files import (
    GlossaryRow,
    NumberedRow,
    check_not_lost,
    extract_glossary_rows,
    parse_delimited_rows,
)
from .decoding_languages import ARABIC, HEBREW, MIXED
from .decoding_rendering import render_replacement
from .decoding_results import OverridingDecoder, WordDecoder, WordPrediction, enumerate_windows
from .text_arabic import ARABIC_WORD, VOWEL_BITS, add_marks, get_lookup_key, normalize_arabic_word
from .text_articles import split_article
from .text_hebrew import HEBREW_WORD, ends_in_quote, normalize_hebrew_word
from .text_windows import CONTEXT_WORD_COUNT, Window

# Splits the content of a glossary file into numbered rows of cells.
RowParser = Callable[[bytes], Iterable[NumberedRow]]

_MAX_CACHED_GLOSSARIES = 8
_DAGGER_ALIF = "\N{ARABIC LETTER SUPERSCRIPT ALEF}"
_LETTER_WITH_MARKS = re.compile("([^\\W\\d_\N{ARABIC TATWEEL}][\u064b-\u0655]*)")


def get_glossary_key(word: str) -> str:
    """Return the key under which `word` is looked up. It ignores brackets, vowels and which sign stands for the dot.

    Args:
        word: A word in Hebrew or Arabic script.

    Returns:
        The normalized spelling.
    """
    return normalize_hebrew_word(word) if HEBREW_WORD.match(word) else normalize_arabic_word(word).letters


def remove_added_dagger_alifs(word: str, reading: str) -> str:
    """Drop the dagger alifs of `reading` if `word` has none. Normalization would read them as fathas or letters.

    Args:
        word: The Arabic word as typed.
        reading: The glossary's reading of it.

    Returns:
        The reading to apply.
    """
    return reading if _DAGGER_ALIF in word else reading.replace(_DAGGER_ALIF, "")


def _parse_entry(source: str, reading: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Validate an entry, and return the key and the reading of each of its words."""
    check_not_lost(source)
    check_not_lost(reading)
    # A quoted cell can hold a line break, which would also break an error message.
    source = " ".join(source.split())
    reading = " ".join(reading.split())
    words = HEBREW_WORD.findall(source) or ARABIC_WORD.findall(source)
    if not 0 < len(words) <= CONTEXT_WORD_COUNT:
        raise ValueError(f"{source!r} must be 1 to {CONTEXT_WORD_COUNT} words in Hebrew or Arabic script")
    if not reading:
        raise ValueError(f"{source} has no reading; to keep a word unchanged, repeat it")
    keys = tuple(map(get_glossary_key, words))

    if HEBREW_WORD.match(words[0]):
        readings = reading.split() if len(words) > 1 else [reading]
        if len(readings) != len(words):
            raise ValueError(f"the phrase {source} needs a reading of as many words: {len(words)}, not {len(readings)}")
        return keys, tuple(readings)

    if HEBREW_WORD.search(reading):
        raise ValueError(f"{source} and {reading} are in the wrong order: the Judeo-Arabic word comes first")
    readings = ARABIC_WORD.findall(reading)
    reading_keys = [get_glossary_key(remove_added_dagger_alifs(source, word)) for word in readings]
    if list(map(get_lookup_key, keys)) != list(map(get_lookup_key, reading_keys)):
        raise ValueError(f"{reading} has other letters than {source}, and vocalisation only adds marks")
    return keys, tuple(readings)


class Glossary:
    """Readings for words and phrases. Treat it as immutable, since `load_glossary` shares it between calls.

    Args:
        rows: The entries.

    Attributes:
        entries: The reading of each word of a phrase, by the keys of its words.
        rows: The `(source, reading)` pairs as they were given.

    Raises:
        ValueError: An entry is invalid, or contradicts an earlier one.
    """

    def __init__(self, rows: Iterable[GlossaryRow] = ()) -> None:
        self.entries: dict[tuple[str, ...], tuple[str, ...]] = {}
        self.rows: list[tuple[str, str]] = []
        for source, reading, line_number in rows:
            try:
                keys, readings = _parse_entry(source, reading)
                if self.entries.setdefault(keys, readings) != readings:
                    raise ValueError(f"{source} already has another reading, {' '.join(self.entries[keys])}")
            except ValueError as error:
                if line_number is None:
                    raise
                raise ValueError(f"line {line_number}: {error}") from error
            self.rows.append((source, reading))
        self._phrase_lengths = sorted({len(keys) for keys in self.entries})

    def with_entries(self, entries: Mapping[str, str]) -> "Glossary":
        """Return a copy with `entries` added, each replacing any entry for the same words.

        Args:
            entries: Readings by word or phrase.

        Returns:
            A new glossary.
        """
        new_keys = {_parse_entry(*entry)[0] for entry in entries.items()}
        kept_rows = [row for row in self.rows if _parse_entry(*row)[0] not in new_keys]
        return Glossary(GlossaryRow(*row) for row in [*kept_rows, *entries.items()])

    def find_readings(self, words: Sequence[str]) -> dict[int, str]:
        """Look up running words. A longer phrase overrides a shorter one.

        Args:
            words: Consecutive words of a text.

        Returns:
            The reading of each word that an entry covers, by its index in `words`.
        """
        keys = list(map(get_glossary_key, words))
        readings: dict[int, str] = {}
        for length in self._phrase_lengths:
            phrases = zip(*(keys[offset:] for offset in range(length)), strict=False)
            for index, phrase in enumerate(phrases):
                if phrase in self.entries:
                    readings.update(enumerate(self.entries[phrase], start=index))
        return readings


GlossaryLike = Glossary | Mapping[str, str] | str | PathLike[str] | None


def parse_glossary(content: bytes, name: str, parse_rows: RowParser = parse_delimited_rows) -> Glossary:
    """Parse the content of a glossary file.

    Args:
        content: The bytes of the file.
        name: Its name, for error messages.
        parse_rows: The parser of its format.

    Returns:
        The glossary.

    Raises:
        ValueError: The file is invalid. The message begins with `name`.
    """
    try:
        return Glossary(extract_glossary_rows(parse_rows(content)))
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


@lru_cache(maxsize=_MAX_CACHED_GLOSSARIES)
def _read_glossary(path: Path, parse_rows: RowParser, file_version: tuple[int, ...]) -> Glossary:
    """`file_version` is only a part of the cache key, so that a file that has changed is read again."""
    return parse_glossary(path.read_bytes(), str(path), parse_rows)


def load_glossary(glossary: GlossaryLike, parse_rows: RowParser = parse_delimited_rows) -> Glossary | None:
    """Convert the value of a `glossary` option. A file is read once, until it changes.

    Args:
        glossary: A path, a mapping from words to readings, a `Glossary`, or None.
        parse_rows: The parser of a file's format.

    Returns:
        The glossary, or None for None.

    Raises:
        ValueError: An entry or the file is invalid.
    """
    if glossary is None or isinstance(glossary, Glossary):
        return glossary
    if isinstance(glossary, Mapping):
        return Glossary(GlossaryRow(source, reading) for source, reading in glossary.items())
    path = Path(glossary)
    status = path.stat()
    file_version = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return _read_glossary(path, parse_rows, file_version)


def _copy_dagger_alifs(word: str, reading: str) -> str:
    """Add each dagger alif of `reading` to the same letter of `word`. Mark classes do not include it."""
    if _DAGGER_ALIF not in reading:
        return word
    # Letters are at the odd indices, and what follows each at the next even index.
    word_parts = _LETTER_WITH_MARKS.split(word)
    reading_parts = _LETTER_WITH_MARKS.split(reading)
    if len(word_parts) != len(reading_parts):
        return word
    for index in range(2, len(word_parts), 2):
        if _DAGGER_ALIF in reading_parts[index] and _DAGGER_ALIF not in word_parts[index]:
            word_parts[index] = _DAGGER_ALIF + word_parts[index]
    return "".join(word_parts)


def apply_reading(word: str, reading: str) -> str | None:
    """Write a user's reading for one word of a text, keeping the word's brackets and markup.

    Args:
        word: The word as it was typed, in Hebrew or Arabic script.
        reading: Its reading. For an Arabic word, this has the same letters.

    Returns:
        The text that replaces `word`, or None if a vowel typed on an Arabic word contradicts `reading`.
    """
    if HEBREW_WORD.match(word):
        is_kept = HEBREW_WORD.fullmatch(reading) and get_glossary_key(reading) == get_glossary_key(word)
        return word if is_kept else render_replacement(word, reading)
    reading_marks = normalize_arabic_word(remove_added_dagger_alifs(word, reading)).marks
    for typed_mark, reading_mark in zip(normalize_arabic_word(word).marks, reading_marks, strict=True):
        typed_vowel = typed_mark & VOWEL_BITS
        reading_vowel = reading_mark & VOWEL_BITS
        if typed_vowel and reading_vowel and typed_vowel != reading_vowel:
            return None
    return _copy_dagger_alifs(add_marks(word, reading_marks), reading)


def get_lookup_spans(word: str) -> list[tuple[int, int]]:
    """List the parts of a word that are looked up in a glossary.

    Args:
        word: A word of a window, which may include a detached article and a closing quote.

    Returns:
        `(start, end)` offsets in order of priority: the whole word, its noun, and that noun without the quote.
    """
    noun = split_article(word)[-1]
    noun_start = len(word) - len(noun)
    spans = [(0, len(word))]
    if noun_start:
        spans.append((noun_start, len(word)))
    if ends_in_quote(noun):
        spans.append((noun_start, len(word) - 1))
    return spans


class UserReadingDecoder(OverridingDecoder):
    """The base class of a `WordDecoder` whose replacements come from the user, and so are certain."""

    def predict_word(self, index: int) -> WordPrediction:
        """Return the details of a word. A replacement is its only reading, and determines its language.

        Args:
            index: The index of a word in the batch.

        Returns:
            The wrapped decoder's prediction, overridden if the word has a replacement.
        """
        prediction = self.decoder.predict_word(index)
        if index not in self.replacements:
            return prediction
        text = self.replacements[index]
        language = ARABIC
        if HEBREW_WORD.search(text):
            language = MIXED if ARABIC_WORD.search(text) else HEBREW
        return prediction._replace(language=language, scores={text: 1.0})


class GlossaryDecoder(UserReadingDecoder):
    """A `WordDecoder` that overrides another with the entries of a glossary.

    Args:
        decoder: Decodes the words that have no entry.
        windows: The batch that `decoder` decodes.
        glossary: The entries.
    """

    def __init__(self, decoder: WordDecoder, windows: Sequence[Window], glossary: Glossary) -> None:
        super().__init__(decoder)
        self._glossary = glossary
        for first_index, window in enumerate_windows(windows):
            readings = glossary.find_readings(window.words)
            for index, word in enumerate(window.words):
                text = None
                if index in readings:
                    text = apply_reading(word, readings[index])
                elif not word.isalpha():
                    text = self._apply_partial_entry(first_index + index, word)
                if text:
                    self.replacements[first_index + index] = text

    def _apply_partial_entry(self, index: int, word: str) -> str | None:
        """Apply an entry for a noun after its detached article, or for a word before a closing quote."""
        for start, end in get_lookup_spans(word)[1:]:
            if readings := self._glossary.find_readings([word[start:end]]):
                text = apply_reading(word[start:end], readings[0])
                article = "".join(split_article(self.decoder.get_text(index))[:2]) if start else ""
                return text and article + text + word[end:]
        return None
