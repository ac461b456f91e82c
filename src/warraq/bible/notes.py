"""Write the note that follows a Bible quotation in an edition: its reference, and optionally its translation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from ..modeling.text_letters import ALIF, MARKS
from ..modeling.text_numerals import format_number
from ..modeling.text_quotations import QuotationAnnotator, QuotedSpan
from .books import BOOKS, Verse
from .citations import Quotation, QuotationFinder
from .index import CitationIndex, load_index
from .sources import read_van_dyck_bible

# Introduces the reference of a phrase that occurs in several verses: "for example".
_EXAMPLE_LABEL = "مثلاً: "
_MIN_VERSE_PROBABILITY = 0.5
# "Van Dyck's translation"
_TRANSLATION_LABEL = "ترجمة فان دايك"
# The translation's source has a psalm's title in its first verse, before this sign.
_TITLE_SEPARATOR = ";"
_ALIF_WASLA = "\N{ARABIC LETTER ALEF WASLA}"
_MARK = re.compile(f"[{MARKS}]")

_ARABIC_TITLES = "|".join(book.arabic_title for book in BOOKS)
# Matches one whole note in a converted text.
NOTE = re.compile(
    f" \\((?:{_EXAMPLE_LABEL})?(?:{_ARABIC_TITLES}) [\\d: -]+\\)(?: \\[{_TRANSLATION_LABEL}: [^\\]]*\\])?"
)


@cache
def load_translation() -> Mapping[Verse, str]:
    """Return the Van Dyck Bible, which is downloaded once or read from the directory in WARRAQ_CORPORA.

    Raises:
        OSError: It is neither available locally nor downloadable.
    """
    try:
        return read_van_dyck_bible()
    except OSError as error:
        raise OSError(
            "translate_quotations=True (--translate-quotations) requires the Van Dyck Bible: run it once with network "
            f"access, or set WARRAQ_CORPORA to a directory with bible/ArabicVanDyckBible.tar.gz ({error})"
        ) from error


def format_reference(first: Verse, last: Verse) -> str:
    """Return the Arabic reference to the verses from `first` to `last` of one book, without parentheses.

    Args:
        first: The first verse.
        last: The last verse, which may equal `first`.

    Returns:
        The book's Arabic title, with chapter and verse in Arabic-Indic digits.
    """
    reference = f"{BOOKS[first.book_index].arabic_title} {format_number(first.chapter)}: {format_number(first.number)}"
    if last.chapter != first.chapter:
        return f"{reference} - {format_number(last.chapter)}: {format_number(last.number)}"
    return reference if last == first else f"{reference}-{format_number(last.number)}"


def translate_verse(index: CitationIndex, verse_id: int) -> str:
    """Return the vocalised Van Dyck text of the verse in row `verse_id` of `index.verses`.

    Args:
        index: The citation index.
        verse_id: A row index of `CitationIndex.verses`.

    Returns:
        The text of the verses that correspond to it in the translation's numbering.
    """
    verse = index.get_verse(verse_id)
    first_chapter, first_number, last_chapter, last_number = index.van_dyck_ranges[verse_id].tolist()
    verses = [Verse(verse.book_index, first_chapter, first_number), Verse(verse.book_index, last_chapter, last_number)]
    if first_chapter == last_chapter:
        verses = [verses[0]._replace(number=number) for number in range(first_number, last_number + 1)]
    text = " ".join(load_translation()[translated_verse] for translated_verse in verses)

    title, separator, body = text.partition(_TITLE_SEPARATOR)
    if not separator:
        return text
    # In the Hebrew numbering, a long title is a verse or two of its own.
    if index.van_dyck_ranges[verse_id + 1].tolist() == index.van_dyck_ranges[verse_id].tolist():
        return title + "."
    return body.strip() if verse.number > 1 else f"{title}.{body}"


def _group_consecutive_verses(quotations: Sequence[Quotation]) -> Iterator[list[Quotation]]:
    group: list[Quotation] = []
    for quotation, following in zip(quotations, [*quotations[1:], None], strict=True):
        group.append(quotation)
        if not (quotation.continues and following and following.verse_id == quotation.verse_id + 1):
            yield group
            group = []


def annotate_quotations(text: str, translate: bool = False, vowels: bool = False) -> list[QuotedSpan]:
    """Find the Bible quotations of a text, and write their notes.

    Args:
        text: Text in Hebrew script.
        translate: Whether a note includes the Van Dyck translation of the quoted verses.
        vowels: Whether that translation keeps its vowel marks.

    Returns:
        One span for each quotation, which may cover several consecutive verses.
    """
    index = load_index()
    spans = []
    quotations = QuotationFinder(index, text).find_quotations()
    for group in _group_consecutive_verses(quotations) if quotations else ():
        reference = format_reference(index.get_verse(group[0].verse_id), index.get_verse(group[-1].verse_id))
        label = _EXAMPLE_LABEL if group[0].verse_probability < _MIN_VERSE_PROBABILITY else ""
        note = f" ({label}{reference})"
        if translate:
            verses = dict.fromkeys(translate_verse(index, quotation.verse_id) for quotation in group)
            translation = " ".join(verses).replace(_ALIF_WASLA, ALIF)
            note += f" [{_TRANSLATION_LABEL}: {translation if vowels else _MARK.sub('', translation)}]"
        spans.append(QuotedSpan(group[0].start, group[-1].end, note))
    return spans


def create_annotator(translate: bool, vowels: bool) -> QuotationAnnotator:
    """Return `annotate_quotations` with these arguments, after loading what it needs so that an error comes first.

    Args:
        translate: Whether to add the Arabic verse after each reference.
        vowels: Whether that verse is vocalised.

    Returns:
        The annotator.
    """
    if translate:
        load_translation()
    return partial(annotate_quotations, translate=translate, vowels=vowels)
