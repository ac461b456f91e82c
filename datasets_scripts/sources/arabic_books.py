"""Read Arabic books from Shamela, al-Jāmiʿ al-Kabīr, OpenITI and USFM files."""

import re

from ...modeling.text_letters import ALIF, ARABIC_LETTERS, LAM, MARKS, SHADDA, TANWIN, VOWELS, normalize_to_paper_form
from .files import SourceFile

ARABIC_WORD = re.compile(f"[{ARABIC_LETTERS}][{ARABIC_LETTERS}{MARKS}]*")

_FOOTNOTES = re.compile(r'<span class="footnote-hr">.*?(?=#### NEW PAGE|\Z)', re.DOTALL)
_METADATA = re.compile(r"^.*(?:#META#|##COM##|NEW PAGE|=====|#OpenITI#).*$", re.MULTILINE)
_CONTINUATION = re.compile(r"\n(?:~~|  )")
_MARKUP = re.compile(r"<[^<>\n]*>|&\w+;")
_NOT_TEXT = re.compile(f"[^{ARABIC_LETTERS}{MARKS}\u0640\u0653-\u0655\u0670\u0671\u06a9\u06cc\n.,:،؛؟?!]+")
_PUNCTUATION = re.compile(r" *([.,:،؛؟?!])[ .,:،؛؟?!]*")
_UNATTACHED_SIGNS = re.compile(f"(?<![^ \n])[.,:،؛؟?!{MARKS}\u0640\u0653-\u0655\u0670]+")
_REFERENCES = re.compile(r"\(\d+\)|^# |PageV\w+|\bms\d+|\\\+?[a-z]+\d?\*?", re.MULTILINE)
_VERSE = re.compile(r"^\\v \d+ (.*)$", re.MULTILINE)
# Shadda that only shows assimilation: after the article, and on a word's first letter.
_ASSIMILATION_SHADDA = re.compile(
    f"{SHADDA}(?:(?<=[ \n].{SHADDA})|"
    + "|".join(
        f"(?<=[ \n]{prefix}{article}{SHADDA})"
        for prefix, article in [
            *((prefix, f"{ALIF}{LAM}.") for prefix in ("", "[وفبكت]", "[وفأ][بك]")),
            *((prefix, f"{LAM}{LAM}.") for prefix in ("", "[وفأ]")),
        ]
    )
    + f"|(?<={ALIF}{LAM}{SHADDA})(?=ذي|تي)|(?<={LAM}{LAM}{SHADDA})(?=ذي|تي|ه))"
)
# Editions omit the shadda in the nisba ending -iyya, and in the word for "days".
_UNWRITTEN_SHADDA = re.compile(f"{SHADDA}(?:(?<=[^ ][^ ][^ ]ي.)(?<!ال.ي.)(?=ة|ات)|(?<=أي.)(?=ام))")
# Tanwin that is not on alif.
_CASE_TANWIN = re.compile(f"[{TANWIN}](?<![اى].)")

# Vowels as a share of all characters.
_MIN_VOWEL_SHARE = 0.27
# Frequent words that show an edition's conventions, and the rate above which it does not record a distinction.
_CONFUSED_YA_WORDS = (" فى ", " الذى ", " هى ", " يقتضى ", " ينبغى ", " الي ", " حتي ")
_DOTTED_YA_WORD = " في "
_MAX_CONFUSED_YA_RATE = 0.01
_MISSING_HAMZA_WORDS = (" الى ", " ان ")
_HAMZA_WORD = " أن "
_MAX_MISSING_HAMZA_RATE = 0.03


def _strip_apparatus(raw_text: str) -> str:
    """Remove metadata, footnotes and markup, and put each paragraph on one line."""
    text = _FOOTNOTES.sub("", raw_text.replace("\r", ""))
    text = _METADATA.sub("", text)
    return _MARKUP.sub(" ", _CONTINUATION.sub(" ", text))


def clean_text(raw_text: str) -> str:
    """Reduce a book to Arabic words and basic punctuation.

    Args:
        raw_text: The content of a book's file.

    Returns:
        One paragraph on each line, with punctuation attached to the preceding word.
    """
    text = _NOT_TEXT.sub(" ", _strip_apparatus(raw_text))
    text = _UNATTACHED_SIGNS.sub("", _PUNCTUATION.sub(r"\1 ", text))
    # Some editions put a space after the conjunction.
    return text.replace(" و ", " و")


def get_work_name(book: SourceFile) -> str:
    """Return the name of `book` without its edition and file extensions, as "directory/author.title".

    Args:
        book: A pinned source file.

    Returns:
        A name that all editions of the work share.
    """
    return ".".join(book.name.split(".")[:2]).removesuffix(".tar")


def read_raw_text(book: SourceFile) -> str:
    """Return the content of `book`. For the Bible, that is one verse on each line.

    Args:
        book: A pinned source file.

    Returns:
        The text with its markup.
    """
    if book.name.startswith("bible/"):
        return "\n".join(verse for text in book.read_members(".SFM").values() for verse in _VERSE.findall(text))
    return book.read_text()


def read_paragraphs(book: SourceFile) -> list[str]:
    """Return the non-empty paragraphs of `book`, after `clean_text`.

    Args:
        book: A pinned source file.

    Returns:
        One string for each paragraph.
    """
    return [line for line in clean_text(read_raw_text(book)).split("\n") if line.strip()]


def extract_lines(raw_text: str) -> list[str]:
    """Return the paragraphs of `raw_text` that have Arabic, with all their punctuation and without references.

    Args:
        raw_text: A result of `read_raw_text`.

    Returns:
        One string for each paragraph, with white space collapsed.
    """
    lines = _REFERENCES.sub("", _strip_apparatus(raw_text)).split("\n")
    return [" ".join(line.split()) for line in lines if ARABIC_WORD.search(line)]


def is_vocalised(paragraph: str) -> bool:
    """Return whether most letters of `paragraph` have a vowel.

    Args:
        paragraph: Arabic text.

    Returns:
        True if vowel marks exceed `_MIN_VOWEL_SHARE` of its characters.
    """
    return sum(map(paragraph.count, VOWELS)) > _MIN_VOWEL_SHARE * len(paragraph)


def detect_unvocalised_form(text: str) -> str:
    """Detect which distinctions an unvocalised text records reliably, from its most frequent words.

    Args:
        text: Arabic, with single spaces between words.

    Returns:
        A key of `text_letters.FORMS`: "unmarked", "letters" or "dotless-ya".
    """
    if sum(map(text.count, _CONFUSED_YA_WORDS)) > _MAX_CONFUSED_YA_RATE * text.count(_DOTTED_YA_WORD):
        return "dotless-ya"
    if sum(map(text.count, _MISSING_HAMZA_WORDS)) > _MAX_MISSING_HAMZA_RATE * text.count(_HAMZA_WORD):
        return "letters"
    return "unmarked"


def apply_prose_conventions(text: str) -> str:
    """Convert Arabic to the conventions of modern prose editions.

    Args:
        text: Arabic, with any marks.

    Returns:
        The text with no vowels, with shadda only for lexical gemination, and with tanwin only on alif.
    """
    # The patterns find the start of a word by the space before it.
    text = normalize_to_paper_form(" " + text)
    for pattern in (_ASSIMILATION_SHADDA, _UNWRITTEN_SHADDA, _CASE_TANWIN):
        text = pattern.sub("", text)
    return text[1:]
