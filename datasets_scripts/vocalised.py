"""The diacritizers' corpora: vocalised books, unvocalised prose, the Qāmūs and the Fadel benchmark."""

import re
from collections.abc import Iterator
from itertools import cycle
from typing import ClassVar

from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_chunks import split_word_chunks
from ..modeling.text_styles import FULL, QAMUS, TASHKEELA
from ..modeling.text_windows import split_words_and_gaps
from .builder import VOCALISED_FEATURES, CorpusBuilder, VocalisedRow, create_config
from .sources.arabic_books import extract_lines, get_work_name, read_raw_text
from .sources.vocalised_lines import (
    BOOK_SOURCES,
    FADEL_SOURCES,
    HELD_OUT_SOURCES,
    drop_overlapping_texts,
    find_training_books,
    get_split_books,
    read_book_lines,
    read_fadel_lines,
    read_qamus_lines,
)

# In characters, marks included: about 35 to 75 words.
_MIN_PASSAGE_LENGTH = 320
_MAX_PASSAGE_LENGTH = 680
# In order of preference.
_PASSAGE_BOUNDARIES = ("\n", ". ", "؛ ", "، ", " وَ", " ")
_MAX_CHUNK_WORDS = 10
_PROSE_SOURCE = "prose/"
_FATHA = "\N{ARABIC FATHA}"
_SUKUN = "\N{ARABIC SUKUN}"
# The preposition "min" before the article. The group is the mark on its last letter.
_PREPOSITION_BEFORE_ARTICLE = re.compile(f"مِن([{_FATHA}{_SUKUN}]) [اٱ]ل")


def detect_style(text: str, default: str = FULL) -> str:
    """Detect a text's vocalisation convention from its most reliable feature, the mark on "min" before the article.

    Args:
        text: Vocalised Arabic.
        default: The result for a text without that phrase.

    Returns:
        `TASHKEELA` if the mark is usually sukun, and otherwise `FULL`.
    """
    marks = _PREPOSITION_BEFORE_ARTICLE.findall(text)
    if not marks:
        return default
    return TASHKEELA if marks.count(_SUKUN) > marks.count(_FATHA) else FULL


def _find_passage_end(text: str, start: int) -> int:
    limit = start + _MAX_PASSAGE_LENGTH
    if limit < len(text):
        for boundary in _PASSAGE_BOUNDARIES:
            position = text.rfind(boundary, start + _MIN_PASSAGE_LENGTH, limit)
            if position >= 0:
                return position + 1
    return limit


def split_passages(text: str) -> Iterator[str]:
    """Split a text into passages of about 35 to 75 words, at the strongest boundary in that range.

    Args:
        text: Vocalised Arabic.

    Yields:
        The passages that have an Arabic word, without surrounding whitespace.
    """
    start = 0
    while start < len(text):
        stop = _find_passage_end(text, start)
        if ARABIC_WORD.search(text, start, stop):
            yield text[start:stop].strip()
        start = stop


def _build_training_passages(lines: list[str]) -> list[str]:
    passages = split_passages("\n".join(drop_overlapping_texts(lines)))
    # An overlap can also cross a line break, which only the second pass can detect.
    return drop_overlapping_texts(list(passages))


def _split_line_chunks(line: str, chunk_words: int) -> list[str]:
    words, (leading_gap, *gaps) = split_words_and_gaps(ARABIC_WORD, line)
    tokens = [word + gap for word, gap in zip(words, gaps, strict=True)]
    tokens[0] = leading_gap + tokens[0]
    return ["".join(tokens[chunk]).strip() for chunk in split_word_chunks(gaps, chunk_words)]


class Vocalised(CorpusBuilder):
    """The vocalised lines of books, split by author."""

    BUILDER_CONFIGS: ClassVar = [
        create_config("books", "Vocalised books, split by author: passages to train, lines to test")
    ]
    SOURCES = (*BOOK_SOURCES, *HELD_OUT_SOURCES)
    FEATURES = VOCALISED_FEATURES

    def generate_rows(self, split: str) -> Iterator[VocalisedRow]:
        """See `CorpusBuilder.generate_rows`."""
        for book in get_split_books(split):
            texts = read_book_lines(book)
            book_style = detect_style("\n".join(texts))
            if split == "train":
                texts = _build_training_passages(texts)
            for text in texts:
                # Part of a book can be in the other style, such as its quotations of the Qur'an.
                yield VocalisedRow(work=get_work_name(book), text=text, style=detect_style(text, book_style))


class Prose(CorpusBuilder):
    """Unvocalised philosophy, science and documentary books, for a stage whose labels come from a teacher model."""

    BUILDER_CONFIGS: ClassVar = [create_config("books", "Passages of unvocalised books, for distillation")]
    SOURCES = (_PROSE_SOURCE, *HELD_OUT_SOURCES)
    SPLITS = ("train",)
    FEATURES = VOCALISED_FEATURES

    def generate_rows(self, split: str) -> Iterator[VocalisedRow]:
        """See `CorpusBuilder.generate_rows`."""
        for book in find_training_books(_PROSE_SOURCE):
            passages = _build_training_passages(extract_lines(read_raw_text(book)))
            # The text has no style of its own, so passages alternate between the two that vocalise every letter.
            for text, style in zip(passages, cycle((TASHKEELA, FULL))):
                yield VocalisedRow(work=get_work_name(book), text=text, style=style)


class Qamus(CorpusBuilder):
    """The lines of al-Qāmūs al-Muḥīṭ, split by a hash of their letters."""

    BUILDER_CONFIGS: ClassVar = [
        create_config("sentences", "The lines of al-Qāmūs al-Muḥīṭ, partly vocalised"),
        *(
            create_config(str(chunk_words), f"The same lines and splits, in chunks of {chunk_words} words")
            for chunk_words in range(1, _MAX_CHUNK_WORDS + 1)
        ),
    ]
    DEFAULT_CONFIG_NAME = "sentences"
    SOURCES = HELD_OUT_SOURCES
    FEATURES = VOCALISED_FEATURES

    def generate_rows(self, split: str) -> Iterator[VocalisedRow]:
        """See `CorpusBuilder.generate_rows`."""
        lines = read_qamus_lines(split)
        if split == "train":
            lines = drop_overlapping_texts(lines)
        for line in lines:
            texts = [line] if self.config.name == "sentences" else _split_line_chunks(line, int(self.config.name))
            for text in texts:
                yield VocalisedRow(work="qamus", text=text, style=QAMUS)


class Fadel(CorpusBuilder):
    """The benchmark of Fadel et al. (2019), without its training split."""

    BUILDER_CONFIGS: ClassVar = [create_config("benchmark", "The validation and test lines of Fadel et al. (2019)")]
    SOURCES = tuple(FADEL_SOURCES.values())
    SPLITS = ("validation", "test")
    FEATURES = VOCALISED_FEATURES

    def generate_rows(self, split: str) -> Iterator[VocalisedRow]:
        """See `CorpusBuilder.generate_rows`."""
        for line in read_fadel_lines(split):
            yield VocalisedRow(work="fadel", text=line, style=TASHKEELA)
