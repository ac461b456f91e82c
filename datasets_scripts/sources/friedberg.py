"""The Judeo-Arabic works, with their Hebrew flags, as Mitelman, Dershowitz and Bar (2024) published them."""

import csv
import re
from functools import cache
from typing import NamedTuple

from .files import get_source

SOURCE = "judeo_arabic/ja_transliteration_tool"
KUZARI = "אלכתאב אלכ'זרי"
AMANAT = "אלמכ'תאר פי אלאמאנאת ואלאעתקאדאת"
GUIDE = "דלאלה\N{HEBREW POINT RAFE} אלחאירין"
TEST_WORKS = (
    AMANAT,
    "בסתאן אלעקול",
    "אלמסאיל יהושע הנגיד",
    "כתאב אלמואזנה",
    "שרח רות (תנחום)",
)
VALIDATION_WORKS = (
    "אלמחאצ'רה ואלמד'אכרה",
    "כתאב אלנטף",
    "מסאיל",
    "שרח יהושע (אבן בלעם)",
    "שרח שיר השירים",
    'תשובות הרמב"ם ד',
)

_WORKS_DIRECTORY = "resources/scrapes/"
_LEADING_NUMBER = re.compile(r"\d+")
_BRACKETED_NUMERAL = re.compile(r"\[(\w+)\]")
_NUMERAL_VALUES = dict(zip("אבגדהוזחטיכלמנסעפצק", [*range(1, 10), *range(10, 101, 10)], strict=True))
# Sections that end in 7 are in no split, which reserves them for independent tests.
_KUZARI_SPLIT_BY_LAST_DIGIT = {0: "test", 6: "validation", 7: None, 8: "validation"}


class Section(NamedTuple):
    """A section of a work.

    Attributes:
        path: Its directories below that of the work.
        words: Its whitespace tokens, with their punctuation.
        hebrew: Whether each token is Hebrew or Aramaic.
    """

    path: tuple[str, ...]
    words: list[str]
    hebrew: list[bool]


@cache
def read_archive() -> dict[str, str]:
    """Return the text of each pinned file of the repository, by path."""
    return get_source(SOURCE).read_members(("/ja_file.csv", ".txt"))


@cache
def _index_works() -> dict[str, dict[tuple[str, ...], str]]:
    """Return the CSV text of every section, by work and section path."""
    works: dict[str, dict[tuple[str, ...], str]] = {}
    for path, content in read_archive().items():
        if path.startswith(_WORKS_DIRECTORY):
            work, *section_path, _ = path.removeprefix(_WORKS_DIRECTORY).split("/")
            works.setdefault(work.strip(), {})[tuple(section_path)] = content
    return works


def list_works() -> list[str]:
    """Return the names of all works, sorted."""
    return sorted(_index_works())


def _parse_path_numbers(section_path: tuple[str, ...]) -> list[int]:
    return [int(match.group()) if (match := _LEADING_NUMBER.match(name)) else 0 for name in section_path]


def read_work(name: str) -> list[Section]:
    """Return the non-empty sections of the work `name`, in reading order.

    Args:
        name: A name from `list_works`.

    Returns:
        The sections, with their tokens and Hebrew flags.
    """
    contents = _index_works()[name]
    sections = []
    for section_path in sorted(contents, key=_parse_path_numbers):
        _header, *rows = csv.reader(contents[section_path].splitlines())
        words = [token for cell, _ in rows for token in cell.split()]
        is_hebrew = [flag == "1" for cell, flag in rows for _ in cell.split()]
        if words:
            sections.append(Section(section_path, words, is_hebrew))
    return sections


def concatenate_sections(sections: list[Section]) -> tuple[list[str], list[bool]]:
    """Return the tokens of all `sections`, and their Hebrew flags.

    Args:
        sections: Sections from `read_work`.

    Returns:
        Two lists of equal length.
    """
    words = [word for section in sections for word in section.words]
    is_hebrew = [flag for section in sections for flag in section.hebrew]
    return words, is_hebrew


def read_kuzari_sections() -> dict[tuple[int, int], Section]:
    """Return the numbered sections of the Kuzari, by essay and section number."""
    sections = {}
    for section in read_work(KUZARI):
        if match := _BRACKETED_NUMERAL.search(section.path[-1]):
            # The directory of the first essay has the number 2.
            essay_number = _parse_path_numbers(section.path)[0] - 1
            section_number = sum(_NUMERAL_VALUES[letter] for letter in match.group(1))
            sections[essay_number, section_number] = section
    return sections


def get_kuzari_split(section_number: int) -> str | None:
    """Return the split of the Kuzari's sections with `section_number`, or None if they are in no split.

    Args:
        section_number: The section's number within its essay.

    Returns:
        The split, which depends on the number's last digit.
    """
    return _KUZARI_SPLIT_BY_LAST_DIGIT.get(section_number % 10, "train")
