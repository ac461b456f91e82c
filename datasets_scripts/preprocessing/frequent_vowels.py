"""Give unvocalised words their most frequent vowels, so that the spelling rules for short vowels apply to them."""

from collections import Counter
from functools import cache

from ...modeling.text_letters import strip_marks
from ..sources.arabic_books import ARABIC_WORD, is_vocalised, read_paragraphs
from ..sources.files import find_sources

# Narrative, law, manners and dictionaries: about five million words, with the vocabulary of daily life.
_BOOKS = (
    "bible/",
    "vocalised/0179MalikIbnAnas",
    "vocalised/0204Shafici",
    "vocalised/0262AbuZayd",
    "vocalised/0398BadicZaman",
    "vocalised/0610BurhanDin",
    "vocalised/0666IbnAbiBakr",
    "vocalised/0737IbnMuhammad",
    "vocalised/0763IbnMuflih",
    "vocalised/0770IbnMuhammad",
    "vocalised/0774IbnKathir",
    "vocalised/0799IbnFarhun",
)


@cache
def _get_frequent_forms() -> dict[str, str]:
    counts: Counter[str] = Counter()
    for book in find_sources(*_BOOKS):
        counts.update(ARABIC_WORD.findall(" ".join(filter(is_vocalised, read_paragraphs(book)))))
    # A more frequent form comes later, and replaces the others.
    return {strip_marks(form): form for form, _ in reversed(counts.most_common())}


def add_frequent_vowels(text: str) -> str:
    """Vocalise each word that has no marks as the vocalised books most often do, whatever its context.

    Args:
        text: Arabic text.

    Returns:
        The same letters and spaces. A word that the books lack is unchanged.
    """
    forms = _get_frequent_forms()
    return ARABIC_WORD.sub(lambda word: forms.get(word.group(), word.group()), text)
