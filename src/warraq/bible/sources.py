"""Read the Hebrew Bible and the Van Dyck translation from their pinned sources.

The corpus modules are imported on first use, because they import `datasets`.
"""

import json
import re
from zlib import crc32

from .books import BOOKS, Verse

# Judeo-Arabic works in which the editor gives references. They test the index, which counts none of them.
REFERENCED_WORKS = (
    "כתאב פי אלשראיע",
    "עשר מסאיל",
    "שרח יהושע (אבן בלעם)",
    "שרח שופטים (אבן בלעם)",
    "שרח תרי עשר (אבן בלעם)",
)

_SPLIT_MODULUS = 6
_QERE = re.compile(r"([^\s\[\]]+)\s+((?:\[[^\]]*\]\s*)+)")
_USFM_MARKER = re.compile(r"^\\([cv]) (\d+) ?(.*?)\s*$", re.MULTILINE)


def read_hebrew_bible() -> dict[Verse, str]:
    """Return the unpointed text of each verse, in the order of `BOOKS`. A qere follows its ketiv in brackets."""
    from ..datasets_scripts.sources.files import get_source

    files = get_source("hebrew/").read_members(".json")
    chapters_by_title = {
        path.split("/")[-3]: json.loads(content)["text"]
        for path, content in files.items()
        if path.startswith("json/Tanach/")
    }
    return {
        Verse(book_index, chapter_number, verse_number): text
        for book_index, book in enumerate(BOOKS)
        for chapter_number, chapter in enumerate(chapters_by_title[book.title], start=1)
        for verse_number, text in enumerate(chapter, start=1)
    }


def split_verse_words(text: str, use_ketiv: bool = False) -> list[str]:
    """Return the words of a verse from `read_hebrew_bible`, with the qere or else the ketiv where they differ.

    Args:
        text: The verse.
        use_ketiv: Whether to take the written form instead of the form that is read.

    Returns:
        Words of Hebrew letters only.
    """
    text = text.replace("\N{HEBREW PUNCTUATION MAQAF}", " ").replace("\N{ZERO WIDTH JOINER}", "")
    return re.findall("[א-ת]+", _QERE.sub(r"\1 " if use_ketiv else r"\2 ", text))


def read_van_dyck_bible() -> dict[Verse, str]:
    """Return the vocalised text of each verse of the Old Testament, in the translation's own numbering."""
    from ..datasets_scripts.sources.files import get_source

    files = get_source("bible/").read_members(".SFM")
    verses = {}
    for book_index, content in enumerate(list(files.values())[: len(BOOKS)]):
        chapter = 0
        for marker, number, text in _USFM_MARKER.findall(content):
            if marker == "c":
                chapter = int(number)
            else:
                verses[Verse(book_index, chapter, int(number))] = text
    return verses


def get_rabbinic_split(title: str) -> str:
    """Return "train", "validation" or "test" for a rabbinic book. The index counts only the first.

    Args:
        title: The book's title.

    Returns:
        The split, which depends on a hash of the title.
    """
    return {0: "test", 1: "validation"}.get(crc32(title.encode()) % _SPLIT_MODULUS, "train")
