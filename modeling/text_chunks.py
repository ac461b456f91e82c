"""Group words into the short chunks that the two papers' models read."""

from collections.abc import Iterator, Sequence

# The token that replaces a Hebrew word in the data of Terner et al. (2020).
MASK = "H"


def split_character_chunks(words: Sequence[str], size: int = 20) -> Iterator[slice]:
    """Group words by length, as Terner et al. (2020) do.

    Args:
        words: Running words. Each counts as its length plus one space.
        size: A chunk ends with the word that takes it past this many characters.

    Yields:
        Consecutive slices of `words`.
    """
    start = 0
    character_count = 0
    for stop, word in enumerate(words, start=1):
        character_count += len(word) + 1
        if character_count > size or stop == len(words):
            yield slice(start, stop)
            start = stop
            character_count = 0


def split_word_chunks(gaps: Sequence[str], size: int) -> Iterator[slice]:
    """Group words by count within each line, as Alnajjar et al. (2020) do.

    Args:
        gaps: The text that follows each word.
        size: The maximum number of words in a chunk, or 0 for whole lines.

    Yields:
        Consecutive slices of the words.
    """
    start = 0
    for stop, gap in enumerate(gaps, start=1):
        if stop - start == size or stop == len(gaps) or "\n" in gap:
            yield slice(start, stop)
            start = stop
