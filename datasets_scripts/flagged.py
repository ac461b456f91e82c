"""Judeo-Arabic literature with its Hebrew and Aramaic words flagged."""

import re
from collections.abc import Iterator
from typing import ClassVar

from .builder import CorpusBuilder, Row, create_config, prepare_split_rows
from .sources import friedberg

# The corpus leaves its editors' Hebrew labels unflagged, and flags "son of" and names also in an Arabic sentence.
_HEBREW_LABELS = ("פסוק", "פרק", "הלכה")
_SON_OF = "בן"
# Names in their Arabic spelling, which differs from the Hebrew one, after any particles.
_ARABIC_NAME = re.compile(
    "\\W*[ופ]?[בלכ]?(?:נוח|יעקוב|אברהים|אסחא?ק|אסמא?עיל|מוסי|סלימאן|יחיי|ברהון|מנצור|אבו|ארסטו|אלאסכנדר(?:יה)?)\\W*"
)
_LETTER_NUMERAL = re.compile('\\W*(?:\\d+|ק?[יכלמנסעפצ]?["\']?[א-ט]?|ט"?[וז])\\W*')


def correct_flags(words: list[str], is_hebrew: list[bool]) -> list[bool]:
    """Correct the flags that contradict how Warraq should read a text.

    Args:
        words: Running tokens.
        is_hebrew: The corpus's flag for each.

    Returns:
        Flags in which a label before a numeral is Hebrew. In Arabic context, "son of" before a single name is not,
        nor is a name in its Arabic spelling.
    """
    flags = list(is_hebrew)
    for index in range(1, len(words) - 2):
        word = words[index].strip(":[]()")
        is_son_of = word == _SON_OF and words[index + 1] != "אדם"
        if word in _HEBREW_LABELS and _LETTER_NUMERAL.fullmatch(words[index + 1]):
            flags[index] = True
        elif is_son_of or _ARABIC_NAME.fullmatch(word):
            index_after_name = index + 2 if is_son_of else index + 1
            if not (is_hebrew[index - 1] or is_hebrew[index_after_name]):
                flags[index] = False
    return flags


def _get_work_split(work: str) -> str | None:
    if work in (friedberg.KUZARI, friedberg.GUIDE):
        # Their own builders split them by section, and include the flags.
        return None
    if work in friedberg.TEST_WORKS:
        return "test"
    return "validation" if work in friedberg.VALIDATION_WORKS else "train"


class Flagged(CorpusBuilder):
    """Passages of the training works, and one row for each validation or test work."""

    BUILDER_CONFIGS: ClassVar = [
        create_config("works", "104 works with Hebrew flags and no readings, split by work", "1.2.0")
    ]
    SOURCES = (friedberg.SOURCE,)

    def generate_rows(self, split: str) -> Iterator[Row]:
        """See `CorpusBuilder.generate_rows`."""
        for work in friedberg.list_works():
            if _get_work_split(work) == split:
                words, is_hebrew = friedberg.concatenate_sections(friedberg.read_work(work))
                if split == "train":
                    is_hebrew = correct_flags(words, is_hebrew)
                row = Row(work=work, section="", words=words, arabic=[""] * len(words), hebrew=is_hebrew, form="paper")
                yield from prepare_split_rows(row, split)
