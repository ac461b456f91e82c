"""Judeo-Arabic generated from Arabic-script text: the readings are given, and the spellings are drawn at random."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import ClassVar

from ..modeling.text_letters import FORMS, HEBREW_LETTER, map_to_hebrew, reduce_to_form, strip_dot_marks, strip_marks
from .builder import CorpusBuilder, Row, create_config
from .hebrew import read_hebrew_books
from .preprocessing import layout
from .preprocessing.augmentation import apply_final_forms, generate_spelling, strip_punctuation
from .preprocessing.frequent_vowels import add_frequent_vowels
from .preprocessing.overlap import get_held_out_ngrams, split_clean_passages
from .sources import friedberg
from .sources.arabic_books import (
    apply_prose_conventions,
    detect_unvocalised_form,
    get_work_name,
    is_vocalised,
    read_paragraphs,
)
from .sources.files import SourceFile, find_sources

# Three of the four books of Terner et al.; Fārābī's Taḥṣīl is not among the sources.
_PAPER_BOOKS = ("prose/0339AbuNasrFarabi.Huruf", "prose/0428IbnSina.ShifaIlahiyyat", "prose/0595IbnRushdHafid.Daruri")
_DOCUMENTARY_BOOKS = "prose/documentary/"
# Model-written letters, deeds and lists: one file for each genre, and one document on each line.
_DOCUMENTS_DIRECTORY = Path(__file__).parent / "sources" / "documents"
_SPELLINGS_PER_DOCUMENT = 24

_LATIN_PUNCTUATION = {"،": ",", "؛": ";", "؟": "?"}
# Editions differ in these words. The readings always have the second form.
_STANDARD_SPELLINGS = {"مسئول": "مسؤول", "شئون": "شؤون", "إسحق": "إسحاق", "إسمعيل": "إسماعيل", "إبرهيم": "إبراهيم"}
_ARTICLE_ON_HEBREW_WORD = re.compile("[وفبك]*(?:ال|لل)[א-ת]")

# For each choice, its probability in a literary passage and in a documentary one.
_PROBABILITIES = {
    "no_punctuation": (0.25, 0.7),
    "list": (0.0, 0.08),
    "detached_articles": (0.04, 0.15),
    "joined_particles": (0.05, 0.4),
    "abbreviations": (0.1, 0.1),
    "letter_numerals": (0.02, 0.35),
    "aramaic_patronymics": (0.0, 0.2),
    "lacunae": (0.01, 0.15),
    "mostly_hebrew": (0.03, 0.08),
    "quotations": (0.5, 0.5),
}
# The probability that a passage is spelt like a document, in a documentary book and in any other.
_DOCUMENTARY_BOOK_PROBABILITY = 0.6
_OTHER_BOOK_PROBABILITY = 0.22
_QUOTATION_COUNT_RANGE = (1, 4)
_MOSTLY_HEBREW_QUOTATION_COUNT_RANGE = (15, 40)


def _read_passages(book: SourceFile) -> Iterator[tuple[str, Row]]:
    """Yield each passage's text with the book's own marks, and its row with words spelt by the letter table."""
    paragraphs = read_paragraphs(book)
    is_vocalised_book = not book.name.startswith("prose/")
    if is_vocalised_book:
        paragraphs = list(filter(is_vocalised, paragraphs))
    text = " ".join(" ".join(paragraphs).split())
    for arabic_sign, latin_sign in _LATIN_PUNCTUATION.items():
        text = text.replace(arabic_sign, latin_sign)
    book_form = "paper" if is_vocalised_book else detect_unvocalised_form(text)

    edited_text = apply_prose_conventions(text)
    hebrew_text = map_to_hebrew(edited_text)
    for variant, standard in _STANDARD_SPELLINGS.items():
        edited_text = edited_text.replace(variant, standard)
    tokens = text.split(" ")
    words = hebrew_text.split(" ")
    readings = strip_punctuation(edited_text).split(" ")
    letters = strip_dot_marks(strip_punctuation(hebrew_text)).split(" ")

    for index, span in enumerate(split_clean_passages(words, letters, get_held_out_ngrams())):
        passage = " ".join(readings[span])
        form = book_form
        if not is_vocalised_book:
            # Several typists may have shared a book, so a passage can record less than the whole.
            form = max(book_form, detect_unvocalised_form(passage), key=list(FORMS).index)
        arabic = reduce_to_form(passage, form).split(" ")
        row = Row(
            work=get_work_name(book),
            section=str(index),
            words=words[span],
            arabic=arabic,
            hebrew=[False] * len(arabic),
            form=form,
        )
        yield " ".join(tokens[span]), row


def _is_drawn(choice: str, documentary: bool, random: Random) -> bool:
    return random.random() < _PROBABILITIES[choice][documentary]


def _augment_layout(row: Row, documentary: bool, random: Random) -> None:
    if _is_drawn("detached_articles", documentary, random):
        layout.detach_articles(row, random)
    if _is_drawn("joined_particles", documentary, random):
        layout.join_particles(row, random)
    if _is_drawn("abbreviations", documentary, random):
        layout.abbreviate_words(row, random)
    if _is_drawn("letter_numerals", documentary, random):
        layout.write_letter_numerals(row, random)
    if _is_drawn("lacunae", documentary, random):
        layout.insert_lacunae(row, random)


def generate_book_rows(books: list[SourceFile]) -> Iterator[Row]:
    """Respell Arabic books passage by passage, and insert Hebrew quotations.

    Args:
        books: The books. Each seeds its own random choices.

    Yields:
        One row for each passage that quotes no held-out text.
    """
    words_by_collection: dict[str, list[str]] = defaultdict(list)
    for collection, _, words in read_hebrew_books():
        words_by_collection[collection] += words
    collections = list(words_by_collection.values())

    for book in books:
        random = Random(book.name)
        is_documentary_book = book.name.startswith(_DOCUMENTARY_BOOKS)
        documentary_probability = _DOCUMENTARY_BOOK_PROBABILITY if is_documentary_book else _OTHER_BOOK_PROBABILITY
        for passage, row in _read_passages(book):
            documentary = random.random() < documentary_probability
            needs_vowels = documentary and row["form"] != "paper"
            spelling = generate_spelling(add_frequent_vowels(passage) if needs_vowels else passage, random, documentary)
            if _is_drawn("no_punctuation", documentary, random):
                spelling = strip_punctuation(spelling)
            row["words"] = spelling.split(" ")
            if _is_drawn("list", documentary, random):
                layout.shuffle_into_list(row, random)
            _augment_layout(row, documentary, random)
            if _is_drawn("mostly_hebrew", documentary, random):
                quotation_count = random.randint(*_MOSTLY_HEBREW_QUOTATION_COUNT_RANGE)
                layout.insert_quotations(row, collections, quotation_count, random)
            elif _is_drawn("quotations", documentary, random):
                layout.insert_quotations(row, collections, random.randint(*_QUOTATION_COUNT_RANGE), random)
            yield row


def respell_document(document: str, section: str, random: Random) -> Row:
    """Write a document's Arabic words as a scribe might, and keep its Hebrew words.

    Args:
        document: Arabic, vocalised or not, without punctuation, with Hebrew and Aramaic words in Hebrew script.
        section: The document's identifier.
        random: The source of randomness.

    Returns:
        The document's row. A Hebrew word under the Arabic article has no flag and no reading, as in `flagged`.
    """
    words = generate_spelling(" ".join(document.split()), random, documentary=True).split(" ")
    tokens = strip_marks(document).split()
    row = Row(
        work="documents", section=section, words=words, arabic=tokens, hebrew=[False] * len(tokens), form="unmarked"
    )
    for index, token in enumerate(tokens):
        if HEBREW_LETTER.search(token):
            row["words"][index] = map_to_hebrew(token)
            row["arabic"][index] = ""
            row["hebrew"][index] = not _ARTICLE_ON_HEBREW_WORD.match(token)
    if _is_drawn("aramaic_patronymics", True, random):
        layout.write_aramaic_patronymics(row)
    _augment_layout(row, True, random)
    return row


def _generate_document_rows() -> Iterator[Row]:
    for path in sorted(_DOCUMENTS_DIRECTORY.glob("*.txt")):
        random = Random(path.stem)
        documents = add_frequent_vowels(path.read_text(encoding="utf-8")).splitlines()
        for _ in range(_SPELLINGS_PER_DOCUMENT):
            for index, document in enumerate(documents):
                yield respell_document(document, f"{path.stem} {index}", random)


class Synthetic(CorpusBuilder):
    """Generated word pairs for training."""

    BUILDER_CONFIGS: ClassVar = [
        create_config(
            "rich", "Arabic books, with spelling conventions drawn for each passage and Hebrew inserted", "3.0.0"
        ),
        create_config("documents", "Model-written letters, deeds and lists, each in several random spellings", "3.0.0"),
        create_config("paper", "The simple letter mapping of Terner et al., on their books"),
    ]
    DEFAULT_CONFIG_NAME = "rich"
    SOURCES = ("bible/", "prose/", "vocalised/", "hebrew/", friedberg.SOURCE)
    SPLITS = ("train",)

    def generate_rows(self, split: str) -> Iterator[Row]:
        """See `CorpusBuilder.generate_rows`."""
        if self.config.name == "rich":
            yield from generate_book_rows(find_sources("bible/", "prose/", "vocalised/"))
        elif self.config.name == "documents":
            yield from _generate_document_rows()
        else:
            for book in find_sources(*_PAPER_BOOKS):
                for _, row in _read_passages(book):
                    yield row | {"words": apply_final_forms(" ".join(row["words"])).split(" ")}
