"""Split training text into passages, and drop those that overlap a test or validation text."""

from collections.abc import Iterator
from functools import cache

from ..sources import friedberg
from .alignment import extract_token_letters

# Two texts overlap if they share this many consecutive words.
NGRAM_SIZE = 8
_MIN_PASSAGE_WORDS = 100
_MAX_PASSAGE_WORDS = 200

WordNgram = tuple[str, ...]


def iter_word_ngrams(words: list[str]) -> Iterator[WordNgram]:
    """Return an iterator over every sequence of `NGRAM_SIZE` consecutive `words`.

    Args:
        words: The words of one text.

    Returns:
        Overlapping tuples of words; none if the text has fewer than `NGRAM_SIZE` words.
    """
    return zip(*(words[offset:] for offset in range(NGRAM_SIZE)), strict=False)


def extract_arabic_letters(tokens: list[str], is_hebrew: list[bool]) -> list[str]:
    """Normalize Judeo-Arabic tokens for comparison.

    Args:
        tokens: Whitespace tokens.
        is_hebrew: The Hebrew flag of each token.

    Returns:
        Each token's letters without dots, or "" for a Hebrew token, since quoting the same verse is not a leak.
    """
    return ["" if flag else extract_token_letters(token) for token, flag in zip(tokens, is_hebrew, strict=True)]


@cache
def get_held_out_ngrams() -> frozenset[WordNgram]:
    """Return the n-grams of the Judeo-Arabic test works, and of the Kuzari outside its training split."""
    sections = [section for work in friedberg.TEST_WORKS for section in friedberg.read_work(work)]
    for (_, section_number), section in friedberg.read_kuzari_sections().items():
        if friedberg.get_kuzari_split(section_number) != "train":
            sections.append(section)
    ngrams: set[WordNgram] = set()
    for section in sections:
        letters = extract_arabic_letters(section.words, section.hebrew)
        ngrams.update(iter_word_ngrams([word for word in letters if word]))
    return frozenset(ngrams)


def split_passage_spans(tokens: list[str]) -> Iterator[slice]:
    """Yield spans of 100 to 200 `tokens`, each ending at its first full stop in that range if it has one.

    Args:
        tokens: The white-space tokens of one text.

    Yields:
        Consecutive slices of `tokens`.
    """
    start = 0
    while start < len(tokens):
        limit = min(start + _MAX_PASSAGE_WORDS, len(tokens))
        sentence_ends = (end for end in range(start + _MIN_PASSAGE_WORDS, limit) if tokens[end - 1].endswith("."))
        stop = next(sentence_ends, limit)
        yield slice(start, stop)
        start = stop


def split_clean_passages(
    tokens: list[str], letters: list[str], held_out_ngrams: frozenset[WordNgram]
) -> Iterator[slice]:
    """Split a text into passages that do not overlap held-out text.

    Args:
        tokens: Whitespace tokens.
        letters: The normalized form of each token, or "" for one to skip in n-grams.
        held_out_ngrams: The n-grams to exclude.

    Yields:
        The spans of the passages that have no token inside a held-out n-gram.
    """
    positions = [position for position, word in enumerate(letters) if word]
    overlapping_positions = set()
    for index, ngram in enumerate(iter_word_ngrams([letters[position] for position in positions])):
        if ngram in held_out_ngrams:
            overlapping_positions.update(positions[index : index + NGRAM_SIZE])
    for span in split_passage_spans(tokens):
        if overlapping_positions.isdisjoint(range(span.start, span.stop)):
            yield span
