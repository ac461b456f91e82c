"""The lines of the vocalised texts by split, and the removal of training text that overlaps held-out lines."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from zlib import crc32

from ...modeling.text_letters import ARABIC_LETTERS, MARKS, VARIANT_LETTERS
from ..preprocessing.overlap import WordNgram, iter_word_ngrams
from .arabic_books import extract_lines, is_vocalised, read_raw_text
from .files import SourceFile, find_sources, get_source

BOOK_SOURCES = ("bible/", "vocalised/")
HELD_OUT_BOOKS = {
    "test": ("vocalised/0505Ghazali.Mustasfa", "vocalised/0597IbnJawzi.DhammHawa"),
    "validation": ("vocalised/0280CuthmanIbnSacidDarimi.Radd", "vocalised/0729IbnMuhammadDiyaDinQurashi.MacalimQurba"),
}
FADEL_SOURCES = {"validation": "fadel/val", "test": "fadel/test"}
_QAMUS_SOURCE = "qamus/"
HELD_OUT_SOURCES = (*HELD_OUT_BOOKS["test"], *HELD_OUT_BOOKS["validation"], *FADEL_SOURCES.values(), _QAMUS_SOURCE)

# The Qāmūs's entries start at its first bullet, after the front matter.
_QAMUS_ENTRY_MARKER = "•"
_QAMUS_TRAIN_PERCENT = 70
_QAMUS_VALIDATION_PERCENT = 15
_WORD_LETTERS = re.compile(f"[{ARABIC_LETTERS}]+")
# Editions of one text differ in these characters, so overlap detection ignores them.
_OVERLAP_NORMALIZATION = {
    **dict.fromkeys(MARKS + "\N{ARABIC TATWEEL}\N{ARABIC LETTER SUPERSCRIPT ALEF}", ""),
    **VARIANT_LETTERS,
    **dict.fromkeys("أإآ", "ا"),
    "ى": "ي",
}


def get_author(work_name: str) -> str:
    """Return the author in a name of the form "author.title".

    Args:
        work_name: The name of a work or of its source file.

    Returns:
        The part before the first full stop.
    """
    return work_name.split(".")[0]


def get_split_books(split: str) -> list[SourceFile]:
    """Return the books of `split`. The training split has no book by the author of a held-out book.

    Args:
        split: The name of a split.

    Returns:
        The pinned files.
    """
    if split != "train":
        return find_sources(*HELD_OUT_BOOKS[split])
    return find_training_books(*BOOK_SOURCES)


def find_training_books(*prefixes: str) -> list[SourceFile]:
    """Return the books whose name starts with one of `prefixes`, except those by the author of a held-out book.

    Args:
        *prefixes: Prefixes of source names.

    Returns:
        The pinned files.
    """
    # An author can have books in several directories.
    held_out_authors = {PurePosixPath(get_author(name)).name for names in HELD_OUT_BOOKS.values() for name in names}
    books = find_sources(*prefixes)
    return [book for book in books if PurePosixPath(get_author(book.name)).name not in held_out_authors]


def read_book_lines(book: SourceFile) -> list[str]:
    """Return the vocalised paragraphs of `book`.

    Args:
        book: A pinned source file.

    Returns:
        The paragraphs for which `is_vocalised` holds.
    """
    return [line for line in extract_lines(read_raw_text(book)) if is_vocalised(line)]


def read_fadel_lines(split: str) -> list[str]:
    """Return the lines of the Fadel benchmark in `split`, which is "validation" or "test".

    Args:
        split: The name of a split.

    Returns:
        The vocalised lines, without line ends.
    """
    return get_source(FADEL_SOURCES[split]).read_text().splitlines()


def _get_qamus_split(line: str) -> str:
    percentile = crc32("".join(_WORD_LETTERS.findall(line)).encode()) % 100
    if percentile < _QAMUS_TRAIN_PERCENT:
        return "train"
    return "validation" if percentile < _QAMUS_TRAIN_PERCENT + _QAMUS_VALIDATION_PERCENT else "test"


def read_qamus_lines(split: str) -> list[str]:
    """Return the lines of the Qāmūs in `split`.

    Args:
        split: The name of a split.

    Returns:
        The vocalised lines, without line ends.
    """
    text = get_source(_QAMUS_SOURCE).read_text()
    return [line for line in extract_lines(text[text.index(_QAMUS_ENTRY_MARKER) :]) if _get_qamus_split(line) == split]


def _iter_text_ngrams(text: str) -> Iterator[WordNgram]:
    # Several calls of `replace` are faster than one of `translate`.
    for character, replacement in _OVERLAP_NORMALIZATION.items():
        text = text.replace(character, replacement)
    return iter_word_ngrams(_WORD_LETTERS.findall(text))


@cache
def _get_held_out_ngrams() -> frozenset[WordNgram]:
    lines = []
    for split in HELD_OUT_BOOKS:
        lines += read_fadel_lines(split) + read_qamus_lines(split)
        for book in get_split_books(split):
            lines += read_book_lines(book)
    return frozenset(ngram for line in lines for ngram in _iter_text_ngrams(line))


def drop_overlapping_texts(texts: list[str]) -> list[str]:
    """Remove training text that overlaps a validation or test line of any vocalised corpus.

    Args:
        texts: Lines or passages. A line break inside one counts as a space.

    Returns:
        The texts that share no n-gram with a held-out line.
    """
    held_out_ngrams = _get_held_out_ngrams()
    return [text for text in texts if held_out_ngrams.isdisjoint(_iter_text_ngrams(text))]
